/**
 * One object as the database holds it. Each has a wrapping key of its own, in the same record, so tabs have no
 * shared key to race for, and a write is one atomic step.
 */

import { type Bytes, utf8, webCrypto } from "../engine/bytes.js";
import { AbkeError } from "../engine/errors.js";

export interface Entry {
  name: string;
  key: CryptoKey;
  nonce: Bytes;
  wrapped: ArrayBuffer;
}

export function damagedEntry(name: string, cause?: unknown): AbkeError {
  return new AbkeError("INTEGRITY", `The store's entry "${name}" is damaged. Delete or replace it`, { cause });
}

/** The name is authenticated, so an entry does not open under another. */
function cipher(name: string, nonce: Bytes): AesGcmParams {
  return { name: "AES-GCM", iv: nonce, additionalData: utf8(`abke v1 store ${name}`, "The name") };
}

export async function wrap(name: string, bytes: Bytes): Promise<Entry> {
  const crypto = webCrypto();
  const key = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, ["encrypt", "decrypt"]);
  const nonce = crypto.getRandomValues(new Uint8Array(12));
  return { name, key, nonce, wrapped: await crypto.subtle.encrypt(cipher(name, nonce), key, bytes) };
}

export async function unwrap({ name, key, nonce, wrapped }: Entry): Promise<Bytes> {
  try {
    return new Uint8Array(await webCrypto().subtle.decrypt(cipher(name, nonce), key, wrapped));
  } catch (cause) {
    throw damagedEntry(name, cause);
  }
}
