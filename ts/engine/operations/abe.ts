/** Encryption to a policy. `rust/wasm/src/abe` is the other end. Keys and headers go in as their stored forms. */

import type { Bytes } from "../bytes.js";
import { abeModules } from "../generated/families.js";
import { servedBy, table } from "./operation.js";

/** What the engine says of every key and header. */
export interface Origin {
  authority: Bytes;
  placement: "OE" | "OK" | "OD" | "only";
}

export interface PublicKeyData extends Origin {
  bytes: Bytes;
  schema?: object;
}

export interface AuthorityData {
  bytes: Bytes;
  publicKey: PublicKeyData;
}

export interface SecretKeyData {
  bytes: Bytes;
  values: object;
}

export interface RetrievalKeyData extends Origin {
  bytes: Bytes;
}

export interface TransformKeyData extends RetrievalKeyData {
  id: Bytes;
}

type Key = { key: Uint8Array };
type Header = { header: Uint8Array };
/** `master` says that the key is an authority's. */
type Opener = Key & Header & { master: boolean };
/** `now` is in seconds since 1970. */
type Wording = { policy: string; now: number };

export const ABE = table("abe", {
  create: servedBy<{ schema: object | undefined; scheme: string; optimize: string }, AuthorityData>(abeModules),
  issue: servedBy<Key & { values: unknown }, SecretKeyData>(abeModules),
  delegate: servedBy<Key & { fields: readonly string[] }, SecretKeyData>(abeModules),
  outsource: servedBy<Key, { transformKey: TransformKeyData; retrievalKey: RetrievalKeyData }>(abeModules),

  loadAuthority: servedBy<Key, PublicKeyData>(abeModules),
  loadPublicKey: servedBy<Key, PublicKeyData>(abeModules),
  loadSecretKey: servedBy<Key, { values: object; publicKey: PublicKeyData }>(abeModules),
  loadTransformKey: servedBy<Key, TransformKeyData>(abeModules),
  loadRetrievalKey: servedBy<Key, RetrievalKeyData>(abeModules),

  cost: servedBy<Key & Wording, { rows: number; headerBytes: number }>(abeModules),
  seal: servedBy<Key & Wording, { header: Bytes; fileKey: Bytes }>(abeModules),
  inspect: servedBy<Header, Origin & { policy: string }>(abeModules),
  check: servedBy<Key & Header, void>(abeModules),
  open: servedBy<Opener, Bytes>(abeModules),
  rewrap: servedBy<Opener & Wording, { header: Bytes; fileKey: Bytes }>(abeModules),
  transform: servedBy<Key & Header, Bytes>(abeModules),
  finish: servedBy<Key & { short: Uint8Array; header: Uint8Array | undefined }, Bytes>(abeModules),
});
