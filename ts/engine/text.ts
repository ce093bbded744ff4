import { AbkeError, type ErrorCode } from "./errors.js";

/** The encoding of a text file that starts so. */
export function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? "utf-16be" : "utf-8";
}

/** Reads a text file as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Uint8Array, subject: string, code: ErrorCode = "MALFORMED"): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw new AbkeError(code, `${subject} is not UTF-8 or UTF-16 text`);
  }
}
