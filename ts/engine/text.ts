import { AbkeError, type ErrorCode } from "./errors.js";

/** Reads a text file as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Uint8Array, subject: string, code: ErrorCode = "MALFORMED"): string {
  const [first, second] = bytes;
  let encoding = "utf-8";
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) encoding = "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) encoding = "utf-16be";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new AbkeError(code, `${subject} is not UTF-8 or UTF-16 text`);
  }
}
