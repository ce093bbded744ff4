/** Bytes as lines of base64 between two marker lines: see docs/formats.md. */

import { base64 } from "./base64.js";
import type { Bytes } from "./bytes.js";
import { AbkeError } from "./errors.js";
import type { Kind } from "./preamble.js";

/** How many bytes make a line of 64 characters. */
export const LINE_BYTES = 48;

export function markerLine(edge: "BEGIN" | "END", kind: Kind): string {
  return `-----${edge} ABKE ${kind.replace(/\B[A-Z]/g, " $&").toUpperCase()}-----\n`;
}

export function base64Lines(bytes: Uint8Array): string {
  return base64.encode(bytes).replace(/.{1,64}/g, "$&\n");
}

/**
 * Blank space carries nothing, so it may stand anywhere, in the two marker lines too. So may a line end that is
 * spelt out as `\n`, as in JSON or a `.env` file, since base64 has no backslash.
 */
export function withoutBlanks(text: string): string {
  return text.replace(/\s+|\\[rn]/g, "");
}

/** Gives `undefined` for bad base64, since the library's message may quote a part of a key. */
export function readBase64(text: string): Bytes | undefined {
  try {
    return base64.decode(text) as Bytes;
  } catch {
    return undefined;
  }
}

/** The bytes of a whole text form, if its label without blanks matches `labels`. */
export function readTextForm(text: string, labels: RegExp): Bytes | undefined {
  const form = /^-----BEGIN([A-Z]+)-----([A-Za-z0-9+/]*={0,2})-----END\1-----$/;
  const [, label = "", body = ""] = form.exec(withoutBlanks(text)) ?? [];
  return labels.test(label) ? readBase64(body) : undefined;
}

/** Whether text starts as an age file does, armoured or not. */
export function startsLocked(text: string): boolean {
  return /^(-----BEGINAGEENCRYPTEDFILE-----|age-encryption\.org\/)/.test(withoutBlanks(text.slice(0, 4096)));
}

export function damagedText(subject: string): AbkeError {
  const advice = "Copy it whole, from -----BEGIN to the end of the -----END line, with nothing else";
  return new AbkeError("MALFORMED", `Expected ${subject}, but its text is damaged. ${advice}`);
}

/** Says what is wrong with text that is not a sound text form. Its start is enough. */
export function notTextForm(text: string, subject: string): AbkeError {
  if (startsLocked(text)) {
    return new AbkeError("MALFORMED", `Expected ${subject}, but got a locked key or another age file. Unlock it first`);
  }
  if (text.includes("-----BEGIN")) return damagedText(subject);
  return new AbkeError("MALFORMED", `Expected ${subject}, but got data that abke did not write`);
}
