/** The header of a ciphertext, which wraps the file key: see docs/formats/encryption.md. */

import { type Bytes, toHex } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { CURVES } from "../engine/generated/registry.js";
import type { CurveName } from "../engine/modules.js";
import { ABE, type StanzaData } from "../engine/operations/abe.js";
import { PREAMBLE_BYTES, readPreamble } from "../engine/preamble.js";
import { here, type Runner } from "../engine/runner.js";
import { bytesOf, Stored } from "../engine/stored.js";
import { Authority } from "./authority.js";
import { type RetrievalKey, SecretKey, TransformKey } from "./keys.js";
import { type EncryptionScheme, type Placement, runnerForWork, suiteOf } from "./suite.js";

/** The preamble, then the length of the rest. */
export const HEADER_PREFIX_BYTES = PREAMBLE_BYTES + 4;

const VERSION_AT = 4;
const ID_BYTES = 16;
export const MAX_RECIPIENTS = 16;

function largest(group: "g2" | "gt"): number {
  return Math.max(...Object.values(CURVES).map(({ bytes }) => bytes[group]));
}

/**
 * An id, the longest policy, three G2 points for each of 10,000 rows and one more, and the masked key. Version 2 has a
 * lower limit of its own.
 */
export const MAX_HEADER_BYTES = HEADER_PREFIX_BYTES + 16 + (4 + 256 * 1024) + 30_001 * largest("g2") + 32;

/** An id, the context, the masked key and one element of GT. */
export const MAX_SHORT_HEADER_BYTES = HEADER_PREFIX_BYTES + 16 + 32 + 32 + largest("gt");

/**
 * What a header says of one of its recipients.
 *
 * @example
 * for (const { authority, policy } of (await inspect(sealed)).recipients) console.log(authority, policy);
 */
export interface RecipientInfo {
  /** The canonical text, with the required clause, and with `today` and `now` resolved. */
  policy: string;
  scheme: EncryptionScheme;
  curve: CurveName;
  placement: Placement;
  /** The id of the public key, in hex. */
  authority: string;
}

/**
 * What a header says of itself and its first recipient. Nothing in it is authenticated until the file is decrypted.
 *
 * @example
 * const { policy, authority, recipients } = await inspect(sealed);
 */
export interface HeaderInfo extends RecipientInfo {
  /** Every recipient, from the first on. */
  recipients: RecipientInfo[];
}

/** The length of a whole header, long or short, from its first `HEADER_PREFIX_BYTES`. */
export function headerLength(prefix: Uint8Array): number {
  const { kind } = readPreamble(prefix, "Ciphertext", "ShortCiphertext");
  const damaged = (cause: string): AbkeError => new AbkeError("MALFORMED", `The ${kind} is damaged: ${cause}`);
  if (prefix.length < HEADER_PREFIX_BYTES) throw damaged("it is cut short");
  const length = HEADER_PREFIX_BYTES + new DataView(prefix.buffer, prefix.byteOffset).getUint32(PREAMBLE_BYTES);
  const max = kind === "Ciphertext" ? MAX_HEADER_BYTES : MAX_SHORT_HEADER_BYTES;
  if (length > max) throw damaged(`its header claims more than the limit of ${max} bytes`);
  return length;
}

export function wrongKey(key: unknown, expected: string): AbkeError {
  const found = key instanceof Stored ? `, but got ${String(key).slice(1, -1)}` : ". Load a stored one with `from`";
  return invalidArgument(`Expected ${expected}${found}`);
}

/** The ids that a long header lists, as far as its framing holds. Only opening it shows that it is sound. */
export function authoritiesOf(header: Uint8Array): string[] {
  const idAt = (at: number): string => toHex(header.subarray(at, at + ID_BYTES));
  if (header[VERSION_AT] === 1) return [idAt(HEADER_PREFIX_BYTES)];
  const numberAt = (at: number): number => header.subarray(at, at + 4).reduce((sum, byte) => 256 * sum + byte, 0);
  // A count comes first. Each stanza is its suite and its length, in 7 bytes, and then starts with the id.
  let next = HEADER_PREFIX_BYTES + 4;
  return Array.from({ length: Math.min(numberAt(HEADER_PREFIX_BYTES), MAX_RECIPIENTS) }, () => {
    const start = next + 7;
    next = start + numberAt(start - 4);
    return idAt(start);
  });
}

/** The file key of a long header. */
export async function openHeader(key: unknown, header: Uint8Array, signal: AbortSignal): Promise<Bytes> {
  if (!(key instanceof SecretKey || key instanceof Authority)) {
    throw wrongKey(key, "a SecretKey, an Authority or a RetrievalKey");
  }
  const input = { key: bytesOf(key), master: key instanceof Authority, header };
  return runnerForWork(input.key, header).call(ABE.open, input, key, signal);
}

/** Reads a long header with no key. */
export async function inspectHeader(header: Uint8Array, signal?: AbortSignal): Promise<HeaderInfo> {
  const preamble = readPreamble(header, "Ciphertext");
  const stanzas = await here.call(ABE.inspect, { header }, suiteOf(preamble), signal);
  const describe = ({ policy, curve, scheme, placement, authority }: StanzaData): RecipientInfo => ({
    policy,
    ...suiteOf({ ...preamble, curve, scheme }),
    placement,
    authority: toHex(authority),
  });
  return { ...describe(stanzas[0]), recipients: stanzas.map(describe) };
}

/** The proxy's work: a long header in, a short one out. */
export async function transformHeader(
  transformKey: TransformKey,
  header: Uint8Array,
  signal?: AbortSignal,
  runner?: Runner,
): Promise<Bytes> {
  if (!(transformKey instanceof TransformKey)) throw wrongKey(transformKey, "a TransformKey");
  const key = bytesOf(transformKey);
  return (runner ?? runnerForWork(key, header)).call(ABE.transform, { key, header }, transformKey, signal);
}

/** The file key from a proxy's answer, which must be for the caller's own `header`, MAC included, if it has one. */
export async function finishHeader(
  retrievalKeys: readonly RetrievalKey[],
  short: Uint8Array,
  header: Uint8Array | undefined,
  signal: AbortSignal,
): Promise<Bytes> {
  const failures: unknown[] = [];
  for (const key of retrievalKeys) {
    try {
      return await here.call(ABE.finish, { key: bytesOf(key), short, header }, key, signal);
    } catch (error) {
      // An answer does not say which transform key made it, and fails its check with any other's retrieval key.
      const { code } = error as AbkeError;
      if (code === "INTEGRITY") failures.unshift(error);
      else if (code === "WRONG_AUTHORITY") failures.push(error);
      else throw error;
    }
  }
  throw failures[0];
}

/** Throws `WRONG_AUTHORITY`, `NOT_SATISFIED` or `MALFORMED` as opening would, but does no pairing. */
export async function checkHeader(key: SecretKey, header: Uint8Array, signal: AbortSignal): Promise<void> {
  if (!(key instanceof SecretKey)) throw wrongKey(key, "a SecretKey");
  await runnerForWork(bytesOf(key), header).call(ABE.check, { key: bytesOf(key), header }, key, signal);
}
