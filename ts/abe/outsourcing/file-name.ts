/** Operators join a file's name to a folder or to a URL, so no name may be able to leave either. */

import { invalidArgument } from "../../engine/errors.js";

const MAX_NAME_LENGTH = 1024;

/** A "." or ".." part. URLs and Windows drop the blanks around it, and "?", "#" or ";" ends it in a URL. */
const DOT_PART = /(^|[/\\])[\0- ]*\.\.?[\0- ]*($|[/\\?#;\0])/;

const ROOT_OR_DRIVE = /^ *([/\\]|[a-z][:|]([/\\]|\.\.))/i;

/** A scheme that can be fetched. Other names with a colon, such as "user:42", are plain names. */
const URL_SCHEME = /^ *((https?|ftp|wss?|file):|data:.*,)/i;

/** Whether the name leaves its folder as it is, or after any number of servers have each undone its escapes. */
function leavesFolder(name: string): boolean {
  if (DOT_PART.test(name) || ROOT_OR_DRIVE.test(name)) return true;
  const decoded = name.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent);
  return decoded !== name && leavesFolder(decoded);
}

export function checkFileName(name: unknown): string {
  if (typeof name !== "string" || !name || name.length > MAX_NAME_LENGTH) {
    throw invalidArgument(`A file's name must be a string of 1 to ${MAX_NAME_LENGTH} characters`);
  }
  if (/[\p{Cc}\p{Surrogate}\\]/u.test(name) || name.split("/").includes("")) {
    throw invalidArgument("A file's name may have no control character, no backslash and no empty part");
  }
  if (URL_SCHEME.test(name) || leavesFolder(name)) {
    throw invalidArgument('A file\'s name may not be absolute or have a "." or ".." part, even if percent-encoded');
  }
  return name;
}
