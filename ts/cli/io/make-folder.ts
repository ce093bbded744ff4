import { mkdirSync } from "node:fs";
import { fileError } from "../failure.js";
import { refuseUnusableName } from "./windows.js";

/** Makes a folder and those above it, and gives the first that was missing. */
export function makeFolder(path: string, { secret }: { secret: boolean }): string | undefined {
  refuseUnusableName(path);
  try {
    return mkdirSync(path, { recursive: true, mode: secret ? 0o700 : 0o777 });
  } catch (error) {
    throw fileError("write", path, error);
  }
}
