/** Encryption to a policy. `rust/wasm/src/abe` is the other end. Keys and headers go in as their stored forms. */

import type { Bytes } from "../bytes.js";
import { abeModules } from "../generated/families.js";
import type { Preamble } from "../preamble.js";
import { servedBy, table } from "./operation.js";

/** What the engine says of every key and header. */
export interface Origin {
  authority: Bytes;
  placement: "OE" | "OK" | "OD" | "only";
}

export interface PublicKeyData extends Origin {
  bytes: Bytes;
  schema?: object;
  revision: number;
  require?: string;
}

export interface AuthorityData {
  bytes: Bytes;
  publicKey: PublicKeyData;
}

export interface Holdings {
  values: object;
  withheld: object;
}

export interface SecretKeyData extends Holdings {
  bytes: Bytes;
}

export interface RetrievalKeyData extends Origin {
  bytes: Bytes;
}

export interface TransformKeyData extends RetrievalKeyData {
  id: Bytes;
}

/** A stanza that is still to be made: how the others list it, and its size. */
export interface RosterEntry {
  listing: Bytes;
  rows: number;
  stanzaBytes: number;
}

export interface StanzaData extends Origin, Pick<Preamble, "curve" | "scheme"> {
  policy: string;
}

type Key = { key: Uint8Array };
type Header = { header: Uint8Array };
/** `master` says that the key is an authority's. */
type Opener = Key & Header & { master: boolean };
/** `now` is in seconds since 1970. */
type Wording = { policy: string; now: number };
/** What is `undefined` stays as it is. A `require` with no text removes the clause. */
type Changes = { add: object | undefined; require: { text: string | null } | undefined; revision: number | undefined };

export const ABE = table("abe", {
  create: servedBy<{ schema: object | undefined; scheme: string; optimize: string }, AuthorityData>(abeModules),
  amend: servedBy<Key & Changes & { now: number }, AuthorityData>(abeModules),
  issue: servedBy<Key & { values: unknown }, SecretKeyData>(abeModules),
  delegate: servedBy<Key & { fields: readonly string[]; only: object | undefined }, SecretKeyData>(abeModules),
  outsource: servedBy<Key, { transformKey: TransformKeyData; retrievalKey: RetrievalKeyData }>(abeModules),

  loadAuthority: servedBy<Key, PublicKeyData>(abeModules),
  loadPublicKey: servedBy<Key, PublicKeyData>(abeModules),
  loadSecretKey: servedBy<Key, Holdings & { publicKey: PublicKeyData }>(abeModules),
  loadTransformKey: servedBy<Key, TransformKeyData>(abeModules),
  loadRetrievalKey: servedBy<Key, RetrievalKeyData>(abeModules),

  cost: servedBy<Key & Wording, { rows: number; headerBytes: number }>(abeModules),
  /** A header with one recipient, around `fileKey` or a new one. */
  seal: servedBy<Key & Wording & { fileKey: Bytes | undefined }, { header: Bytes; fileKey: Bytes }>(abeModules),
  /** A header with several takes three steps, since each recipient may need another module. */
  recipient: servedBy<Key & Wording, RosterEntry>(abeModules),
  stanza: servedBy<Key & Wording & { roster: RosterEntry[]; fileKey: Bytes }, Bytes>(abeModules),
  assemble: servedBy<{ stanzas: Bytes[]; fileKey: Bytes }, Bytes>(abeModules),
  inspect: servedBy<Header, [StanzaData, ...StanzaData[]]>(abeModules),
  check: servedBy<Key & Header, void>(abeModules),
  open: servedBy<Opener, Bytes>(abeModules),
  transform: servedBy<Key & Header, Bytes>(abeModules),
  finish: servedBy<Key & { short: Uint8Array; header: Uint8Array | undefined }, Bytes>(abeModules),
});
