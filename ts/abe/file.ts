/** What the operations on files share. A file is `header ‖ payload`. */

import { signalOption } from "../engine/abort.js";
import { type Bytes, bytesOrUtf8, concat, isBytes } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { checkOptions } from "../engine/options.js";
import { hasMagic, type Kind, readPreamble } from "../engine/preamble.js";
import { refuseRecodedBody, refuseRecodedStart } from "../engine/saved-as-text.js";
import { withoutArmour } from "./armour.js";
import { HEADER_PREFIX_BYTES, headerLength } from "./header.js";
import type { Input } from "./stream/input.js";
import type { Job } from "./stream/job.js";

/**
 * The option that every operation on files takes.
 *
 * @example
 * await rewrap(key, sealed, "doctor", { signal: AbortSignal.timeout(5000) });
 */
export interface AbortOptions {
  /** Stops the work, with `ABORTED`, or with `TIMEOUT` if it came from `AbortSignal.timeout`. */
  signal?: AbortSignal | undefined;
}

/** Checks options that hold nothing but a signal. */
export function onlySignal(options: AbortOptions | undefined, subject: string): AbortSignal | undefined {
  return signalOption(checkOptions(options, subject, ["signal"]).signal);
}

/** A copy of a caller's `aad`. To leave it out is to give an empty one. */
export function aadOption(aad: unknown = ""): Bytes {
  return new Uint8Array(bytesOrUtf8(aad, "aad"));
}

/** A caller's encrypted file: its bytes, or its armour. */
export function sealedArgument(sealed: unknown): Uint8Array {
  if (isBytes(sealed)) return sealed;
  if (typeof sealed === "string" && sealed.includes("-----BEGIN")) return new TextEncoder().encode(sealed);
  const advice =
    typeof sealed === "string"
      ? "Any other is binary, and reading it as text destroys it. Use no text encoding and no response.text()"
      : "Wrap an ArrayBuffer in new Uint8Array()";
  throw invalidArgument(`The encrypted file must be a Uint8Array, or the text that the armor option gives. ${advice}`);
}

type CheckLength = (length: number) => void;

/** Reads the header of a file in either form. If that is armour, `input` goes on to give the payload as bytes. */
export async function readHeader(input: Input, kinds: Kind[], checkLength?: CheckLength): Promise<Bytes> {
  const start = await input.read(HEADER_PREFIX_BYTES);
  refuseRecodedStart(start);
  if (hasMagic(start) || !start.length) return readRestOfHeader(start, input, kinds, checkLength);
  input.decodeWith((text) => withoutArmour(start, text, kinds[0] ?? "Ciphertext"));
  return readBinaryHeader(input, kinds, checkLength);
}

/** `readHeader` where armour has no place: in the proxy's protocol, and where offsets count. */
export async function readBinaryHeader(input: Input, kinds: Kind[], checkLength?: CheckLength): Promise<Bytes> {
  const prefix = await input.read(HEADER_PREFIX_BYTES);
  refuseRecodedStart(prefix);
  return readRestOfHeader(prefix, input, kinds, checkLength);
}

/** The header must be of one of `kinds`. Its claimed length is checked before any of the rest is read. */
async function readRestOfHeader(prefix: Bytes, input: Input, kinds: Kind[], checkLength?: CheckLength): Promise<Bytes> {
  const cutShort = (): AbkeError =>
    new AbkeError("MALFORMED", "The file ends inside its header: it was cut short, or the header is damaged");

  readPreamble(prefix, ...kinds);
  if (prefix.length < HEADER_PREFIX_BYTES) throw cutShort();
  const length = headerLength(prefix);
  checkLength?.(length);
  const header = concat([prefix, await input.read(length - prefix.length)]);
  refuseRecodedBody(header);
  if (header.length < length) throw cutShort();
  return header;
}

/** A job that swaps a file's header and copies its payload. `replace` must give back whatever it reads of the payload. */
export function replacingHeader(replace: (header: Bytes, signal: AbortSignal, payload: Input) => Promise<Bytes>): Job {
  return async (input, write, signal) => {
    await write(await replace(await readHeader(input, ["Ciphertext"]), signal, input));
    for (let piece = await input.readSome(); piece; piece = await input.readSome()) await write(piece);
  };
}
