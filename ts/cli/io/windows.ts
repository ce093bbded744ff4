/** What the names of files mean on Windows. Node passes them to the system in a form that skips its own checks. */

import { win32 } from "node:path";
import { FileError } from "../failure.js";

/** A device's name, a stream inside a file, or an end that Windows would drop. */
const UNUSABLE_NAME = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|:|[. ]$/i;

export function isWindows(): boolean {
  return process.platform === "win32";
}

/** Node would make a real file of that name, with the output that was meant to be thrown away. */
export function isNullDevice(path: string): boolean {
  return isWindows() && path.toLowerCase() === "nul";
}

/** Node could make such a file or folder, but Explorer and most programs could then neither open nor delete it. */
export function refuseUnusableName(path: string): void {
  if (!isWindows()) return;
  const names = path.slice(win32.parse(path).root.length).split(/[\\/]/);
  if (names.some((name) => name !== "." && name !== ".." && UNUSABLE_NAME.test(name))) {
    throw new FileError("FILE", `Cannot write ${path}: Windows does not allow that name for a file or a folder`);
  }
}
