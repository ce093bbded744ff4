/** What a proxy and its clients agree on. See docs/formats/proxy.md. */

import { invalidArgument } from "../../engine/errors.js";

/** Every route starts so, followed by a transform key's id. */
export const KEYS_PATH = "/v1/keys/";
export const BYTES_TYPE = "application/octet-stream";

/** The status that asks the client to upload its transform key. */
export const UNKNOWN_KEY_STATUS = 409;

/** The most that a client reads of a refusal. */
export const MAX_REFUSAL_BYTES = 16 * 1024;

const MAX_NAME_LENGTH = 1024;

/** Operators join names to folders and to URLs, so a name may not be able to leave either. */
export function checkFileName(name: unknown): string {
  if (typeof name !== "string" || !name || name.length > MAX_NAME_LENGTH) {
    throw invalidArgument(`A file's name must be a string of 1 to ${MAX_NAME_LENGTH} characters`);
  }
  if (/[\p{Cc}\p{Surrogate}\\]/u.test(name) || name.split("/").some((part) => /^\.{0,2}$/.test(part))) {
    throw invalidArgument('A file\'s name may have no control character, no backslash, and no empty, "." or ".." part');
  }
  return name;
}
