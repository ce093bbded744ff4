/** The header of a ciphertext, which wraps the file key: see docs/formats/encryption.md. */

import { type Bytes, toHex } from "../engine/bytes.js";
import { now } from "../engine/clock.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { CURVES } from "../engine/generated/registry.js";
import type { CurveName } from "../engine/modules.js";
import { ABE } from "../engine/operations/abe.js";
import { PREAMBLE_BYTES, readPreamble } from "../engine/preamble.js";
import { here, type Runner } from "../engine/runner.js";
import { bytesOf, Stored } from "../engine/stored.js";
import { Authority } from "./authority.js";
import { RetrievalKey, SecretKey, TransformKey } from "./keys.js";
import { AuthorityPublicKey } from "./public-key.js";
import { type EncryptionScheme, type Placement, policyArgument, runnerForWork, suiteOf } from "./suite.js";

/** The preamble, then the length of the rest. */
export const HEADER_PREFIX_BYTES = PREAMBLE_BYTES + 4;

function largest(group: "g2" | "gt"): number {
  return Math.max(...Object.values(CURVES).map(({ bytes }) => bytes[group]));
}

/** An id, the longest policy, three G2 points for each of 10,000 rows and one more, and the masked key. */
export const MAX_HEADER_BYTES = HEADER_PREFIX_BYTES + 16 + (4 + 256 * 1024) + 30_001 * largest("g2") + 32;

/** An id, the context, the masked key and one element of GT. */
export const MAX_SHORT_HEADER_BYTES = HEADER_PREFIX_BYTES + 16 + 32 + 32 + largest("gt");

/**
 * What a header says of itself. Nothing in it is authenticated until the file is decrypted.
 *
 * @example
 * const { policy, authority } = await inspect(sealed);
 */
export interface HeaderInfo {
  /** The canonical text, with `today` and `now` resolved. */
  policy: string;
  scheme: EncryptionScheme;
  curve: CurveName;
  placement: Placement;
  /** The id of the public key, in hex. */
  authority: string;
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

function wrongKey(key: unknown, expected: string): AbkeError {
  const found = key instanceof Stored ? `, but got ${String(key).slice(1, -1)}` : ". Load a stored one with `from`";
  return invalidArgument(`Expected ${expected}${found}`);
}

/** A new file key, and the header that wraps it. */
export async function sealHeader(
  publicKey: AuthorityPublicKey,
  policy: string,
  signal: AbortSignal,
): Promise<{ header: Bytes; fileKey: Bytes }> {
  if (!(publicKey instanceof AuthorityPublicKey)) throw wrongKey(publicKey, "an AuthorityPublicKey");
  const key = bytesOf(publicKey);
  return runnerForWork(key, policyArgument(policy)).call(ABE.seal, { key, policy, now: now() }, publicKey, signal);
}

/** The file key. A `RetrievalKey` takes a short header, and the others a long one. */
export async function openHeader(
  key: SecretKey | Authority | RetrievalKey,
  header: Uint8Array,
  signal: AbortSignal,
): Promise<Bytes> {
  if (key instanceof RetrievalKey) return finishHeader(key, header, undefined, signal);
  if (!(key instanceof SecretKey || key instanceof Authority)) {
    throw wrongKey(key, "a SecretKey, an Authority or a RetrievalKey");
  }
  const input = { key: bytesOf(key), master: key instanceof Authority, header };
  return runnerForWork(input.key, header).call(ABE.open, input, key, signal);
}

/** A header for another policy around the same file key, and that key. */
export async function rewrapHeader(
  key: SecretKey | Authority,
  header: Uint8Array,
  policy: string,
  signal: AbortSignal,
): Promise<{ header: Bytes; fileKey: Bytes }> {
  if (!(key instanceof SecretKey || key instanceof Authority)) throw wrongKey(key, "a SecretKey or an Authority");
  const input = { key: bytesOf(key), master: key instanceof Authority, header, policy, now: now() };
  return runnerForWork(input.key, header, policyArgument(policy)).call(ABE.rewrap, input, key, signal);
}

/** Reads a long header with no key. */
export async function inspectHeader(header: Uint8Array, signal?: AbortSignal): Promise<HeaderInfo> {
  const suite = suiteOf(readPreamble(header, "Ciphertext"));
  const { policy, placement, authority } = await here.call(ABE.inspect, { header }, suite, signal);
  return { policy, ...suite, placement, authority: toHex(authority) };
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

/** The file key from a proxy's answer, which must be for the caller's own `header` if it has one. */
export async function finishHeader(
  retrievalKey: RetrievalKey,
  short: Uint8Array,
  header: Uint8Array | undefined,
  signal: AbortSignal,
): Promise<Bytes> {
  if (!(retrievalKey instanceof RetrievalKey)) throw wrongKey(retrievalKey, "a RetrievalKey");
  return here.call(ABE.finish, { key: bytesOf(retrievalKey), short, header }, retrievalKey, signal);
}

/** Throws `WRONG_AUTHORITY`, `NOT_SATISFIED` or `MALFORMED` as opening would, but does no pairing. */
export async function checkHeader(key: SecretKey, header: Uint8Array, signal: AbortSignal): Promise<void> {
  if (!(key instanceof SecretKey)) throw wrongKey(key, "a SecretKey");
  await runnerForWork(bytesOf(key), header).call(ABE.check, { key: bytesOf(key), header }, key, signal);
}
