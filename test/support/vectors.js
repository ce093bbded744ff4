import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe } from "vitest";

const folder = process.env.ABKE_VECTORS ?? fileURLToPath(new URL("../../../shared/vectors", import.meta.url));
const present = existsSync(folder);

if (!present) {
  const message = "The public test vectors are missing. Set ABKE_VECTORS to their folder";
  if (process.env.ABKE_REQUIRE_VECTORS) throw new Error(message);
  console.warn(`${message}. Skipping the tests that need them.`);
}

/** `describe` for tests that read vectors. Read them inside the tests, since the body runs even when skipped. */
export const describeWithVectors = describe.skipIf(!present);
export const vectorPath = (name) => join(folder, name);
export const readVector = (name) => readFileSync(vectorPath(name));
export const readVectorJson = (name) => JSON.parse(readVector(name));
