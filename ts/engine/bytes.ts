import { AbkeError, invalidArgument } from "./errors.js";

/** Bytes that WebCrypto and `Blob` accept. */
export type Bytes = Uint8Array<ArrayBuffer>;

/** Unlike `instanceof`, this knows arrays from other frames and from test sandboxes. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === "Uint8Array";
}

export function concat(parts: readonly Uint8Array[]): Bytes {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** UTF-8. A lone surrogate is refused, since it would encode just as U+FFFD does. */
export function utf8(text: string, subject: string): Bytes {
  if (/\p{Surrogate}/u.test(text)) throw invalidArgument(`${subject} has a lone surrogate, so it is not valid Unicode`);
  return new TextEncoder().encode(text);
}

/** Reads UTF-8 exactly: a leading U+FEFF is kept, and bad bytes throw a `TypeError`. */
export function fromUtf8(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
}

/** A caller's bytes as they are, or a caller's string as UTF-8. */
export function bytesOrUtf8(value: unknown, subject: string): Uint8Array {
  if (isBytes(value)) return value;
  if (typeof value === "string") return utf8(value, subject);
  throw invalidArgument(`${subject} must be a Uint8Array or a string`);
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The platform's WebCrypto. */
export function webCrypto(): Crypto {
  if (globalThis.crypto?.subtle) return globalThis.crypto;
  const advice = 'Serve the page over https or from localhost. In Jest with jsdom, add "abke/jest" to setupFiles';
  throw new AbkeError("UNSUPPORTED_PLATFORM", `abke needs WebCrypto. ${advice}`);
}
