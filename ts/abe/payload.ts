/** What follows the header: a nonce, then chunks under AES-256-GCM. See docs/formats/payload.md. */

import { type Bytes, concat, utf8, webCrypto } from "../engine/bytes.js";
import { AbkeError } from "../engine/errors.js";
import type { Input } from "./stream/input.js";
import type { Write } from "./stream/job.js";

export const NONCE_BYTES = 32;
export const CHUNK_BYTES = 64 * 1024;
const TAG_BYTES = 16;
export const SEALED_CHUNK_BYTES = CHUNK_BYTES + TAG_BYTES;

/** The length of the payload for this much content. */
export function payloadLength(contentBytes: number): number {
  return NONCE_BYTES + contentBytes + TAG_BYTES * Math.max(1, Math.ceil(contentBytes / CHUNK_BYTES));
}

/** The inverse of `payloadLength`. Only the last chunk's tag shows that a payload was not cut to this length. */
export function contentLength(payloadBytes: number): number {
  const chunks = Math.ceil((payloadBytes - NONCE_BYTES) / SEALED_CHUNK_BYTES);
  const contentBytes = payloadBytes - NONCE_BYTES - chunks * TAG_BYTES;
  if (contentBytes < 0 || payloadLength(contentBytes) !== payloadBytes) throw cutShort();
  return contentBytes;
}

/** HKDF's info. The aad is hashed, because platforms bound its length. */
async function payloadInfo(aad: Bytes): Promise<Bytes> {
  const digest = await webCrypto().subtle.digest("SHA-256", aad);
  return concat([utf8("abke v1 payload", "The domain"), new Uint8Array(digest)]);
}

/** Most files have no aad, and each digest is a trip to another thread. */
let infoWithNoAad: Bytes | undefined;

/** Wipes `fileKey`. */
async function payloadKey(fileKey: Bytes, nonce: Bytes, aad: Bytes, use: KeyUsage): Promise<CryptoKey> {
  const { subtle } = webCrypto();
  const secret = await subtle.importKey("raw", fileKey, "HKDF", false, ["deriveKey"]).finally(() => fileKey.fill(0));
  infoWithNoAad ??= await payloadInfo(new Uint8Array());
  const info = aad.length ? await payloadInfo(aad) : infoWithNoAad;
  const derivation = { name: "HKDF", hash: "SHA-256", salt: nonce, info };
  return subtle.deriveKey(derivation, secret, { name: "AES-GCM", length: 256 }, false, [use]);
}

/** A chunk's nonce: its index in 11 bytes, then 1 for the last chunk and 0 for an inner one. */
function chunkCipher(index: number, last: boolean): AesGcmParams {
  const iv = new Uint8Array(12);
  for (let at = 10, rest = index; rest > 0; at--, rest = Math.floor(rest / 256)) iv[at] = rest % 256;
  iv[11] = Number(last);
  return { name: "AES-GCM", iv };
}

/** Encrypts all of `input`, and wipes `fileKey`. */
export async function sealPayload(fileKey: Bytes, aad: Bytes, input: Input, write: Write): Promise<void> {
  const { subtle } = webCrypto();
  const nonce = webCrypto().getRandomValues(new Uint8Array(NONCE_BYTES));
  const key = await payloadKey(fileKey, nonce, aad, "encrypt");
  await write(nonce);

  // WebCrypto copies its data before it returns, so one buffer serves all the chunks in flight.
  const buffer = new Uint8Array(CHUNK_BYTES);
  try {
    for (let index = 0, last = false; !last; index++) {
      const chunk = await input.readInto(buffer);
      last = await input.atEnd();
      await write(subtle.encrypt(chunkCipher(index, last), key, chunk).then((sealed) => new Uint8Array(sealed)));
    }
  } finally {
    buffer.fill(0);
  }
}

/** Reads the nonce and derives the key that opens the chunks. It wipes `fileKey`, even if the input fails. */
export async function readNonce(fileKey: Bytes, aad: Bytes, input: Input): Promise<{ nonce: Bytes; key: CryptoKey }> {
  try {
    const nonce = await input.read(NONCE_BYTES);
    return { nonce, key: await payloadKey(fileKey, nonce, aad, "decrypt") };
  } finally {
    fileKey.fill(0);
  }
}

/** Rejects with `INTEGRITY` unless the chunk is authentic at this place. */
export function openChunk(key: CryptoKey, chunk: Bytes, index: number, last: boolean): Promise<Bytes> {
  const { subtle } = webCrypto();
  return subtle.decrypt(chunkCipher(index, last), key, chunk).then(
    (plain) => new Uint8Array(plain),
    () => Promise.reject(damaged(index)),
  );
}

/** Decrypts all of `input`, and wipes `fileKey`. A chunk is written only as a promise that checks its tag. */
export async function openPayload(fileKey: Bytes, aad: Bytes, input: Input, write: Write): Promise<void> {
  const { key } = await readNonce(fileKey, aad, input);
  const open = (chunk: Bytes, index: number, last: boolean): Promise<Bytes> => openChunk(key, chunk, index, last);

  const buffer = new Uint8Array(SEALED_CHUNK_BYTES);
  for (let index = 0; ; index++) {
    const chunk = await input.readInto(buffer);
    if (chunk.length < buffer.length) {
      // Only an empty file ends in an empty chunk, so that a plaintext has one form.
      if (chunk.length < TAG_BYTES + Math.min(index, 1)) throw cutShort();
      return write(open(chunk, index, true));
    }
    // A full chunk is tried as an inner one at once, so that it need not wait for a slow sender's next byte.
    const asInner = open(chunk, index, false);
    const ended = input.atEnd();
    const plain = asInner.catch(async (error) => ((await ended) ? open(chunk, index, true) : Promise.reject(error)));
    const [atEnd] = await Promise.all([ended, write(plain)]);
    if (!atEnd) continue;
    if (await asInner.catch(() => undefined)) throw cutShort();
    return;
  }
}

/**
 * Reads the nonce and the first chunk, and gives them back still encrypted if they belong to this file key and this
 * `aad`. Wipes `fileKey`.
 */
export async function readAuthenticStart(fileKey: Bytes, aad: Bytes, input: Input): Promise<Bytes> {
  const { nonce, key } = await readNonce(fileKey, aad, input);
  const chunk = await input.read(SEALED_CHUNK_BYTES);
  if (chunk.length < TAG_BYTES) throw cutShort();
  (await openChunk(key, chunk, 0, await input.atEnd())).fill(0);
  return concat([nonce, chunk]);
}

function cutShort(): AbkeError {
  return new AbkeError("INTEGRITY", "The file was cut short. Copy it again from its source");
}

function damaged(index: number): AbkeError {
  const message = index
    ? `The file was changed, cut short or lengthened, after the first ${index * CHUNK_BYTES} bytes of its content`
    : "The file was changed, cut short or lengthened, or aad is not what it was encrypted with";
  return new AbkeError("INTEGRITY", message);
}
