/** The client's share of outsourced decryption. */

import type { Bytes } from "../../engine/bytes.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { checkHeader, finishHeader } from "../header.js";
import { type OutsourcedKey, RetrievalKey, SecretKey, splitKey, TransformKey } from "../keys.js";

/** Something that turns a header into its short form. */
export interface Transformer {
  transform(key: TransformKey, header: Bytes, signal: AbortSignal): Promise<Bytes>;
}

export function isOutsourcedKey(key: unknown): key is OutsourcedKey {
  const { transformKey, retrievalKey } = Object(key);
  return transformKey instanceof TransformKey && retrievalKey instanceof RetrievalKey;
}

const halves = /* @__PURE__ */ new WeakMap<SecretKey, Promise<OutsourcedKey>>();

/** Splits each `SecretKey` object once, since that costs more than a decryption. */
export async function halvesOf(key: unknown, signal: AbortSignal): Promise<OutsourcedKey> {
  if (isOutsourcedKey(key)) return key;
  if (!(key instanceof SecretKey)) {
    throw invalidArgument(
      "With a proxy, the key must be a SecretKey, a RetrievalKey or { transformKey, retrievalKey }",
    );
  }
  // The call that began the split may be aborted, and then one of those that waited for it begins again.
  const begun = halves.get(key);
  if (begun) return begun.catch(() => halvesOf(key, signal));
  const split = splitKey(key, signal);
  halves.set(key, split);
  split.catch(() => halves.delete(key));
  return split;
}

/** The file key of `header`. A bad answer is not reported back, since the proxy could probe the retrieval key so. */
export async function openThrough(
  proxy: Transformer,
  key: unknown,
  header: Bytes,
  signal: AbortSignal,
): Promise<Bytes> {
  const checked = key instanceof SecretKey;
  if (checked) await checkHeader(key, header, signal);
  const { transformKey, retrievalKey } = await halvesOf(key, signal);
  const short = await proxy.transform(transformKey, header, signal).catch((error: AbkeError) => {
    if (!checked || (error.code !== "NOT_SATISFIED" && error.code !== "WRONG_AUTHORITY")) throw error;
    throw new AbkeError("PEER_MISBEHAVED", "The proxy says that the key does not fit this file, but it does");
  });
  return finishHeader([retrievalKey], short, header, signal);
}
