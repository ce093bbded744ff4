import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { lacks, locate } from "./requirements.js";

/** `describe` for tests that read vectors. Read them inside the tests, since the body runs even when skipped. */
export const describeWithVectors = describe.skipIf(lacks("vectors"));
export const vectorPath = (name) => join(locate("vectors"), name);
export const readVector = (name) => readFileSync(vectorPath(name));
export const readVectorJson = (name) => JSON.parse(readVector(name));
