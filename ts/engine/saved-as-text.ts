/** Advice for a key or an encrypted file whose bytes were treated as text on their way here. */

import { AbkeError } from "./errors.js";

/** The magic after a byte order mark or in UTF-16, as Windows PowerShell's `>` writes it, and then a version byte. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the pattern matches bytes, not prose
const RECODED_START = /^(\xef\xbb\xbfabke|(\xff\xfe|\xfe\xff)?\0?a\0b\0k\0e\0)[\x01-\x08]/;

/** Twelve characters beyond ASCII. */
const MANY_RECODED = /^(\p{ASCII}*\P{ASCII}){12}/u;

export function savedAsText(): AbkeError {
  return new AbkeError(
    "MALFORMED",
    "This binary file was read or saved as text, which destroys it. Get the original, and keep it as bytes: " +
      "use no text encoding and no response.text(), and in PowerShell use -o in place of > or |",
  );
}

/** Call it on the first 13 or more bytes of a file, before the preamble is read. */
export function refuseRecodedStart(start: Uint8Array): void {
  if (RECODED_START.test(String.fromCharCode(...start.subarray(0, 13)))) throw savedAsText();
}

/**
 * Call it on a whole key or header, or on as much as there is. Decoding and encoding again leaves the preamble as it
 * was, and makes the rest valid UTF-8. A sound object has 48 or more random bytes, which look so with odds under 2⁻⁵⁰.
 */
export function refuseRecodedBody(bytes: Uint8Array): void {
  // UTF-8 has no byte this high. Random bytes nearly always do, which spares a sound object the decoder's exception.
  if (bytes.subarray(-256).some((byte) => byte > 0xf4)) return;
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch {
    return;
  }
  if (MANY_RECODED.test(text)) throw savedAsText();
}
