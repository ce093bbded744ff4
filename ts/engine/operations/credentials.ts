/** Issuers and credentials. `rust/wasm/src/login/issuance.rs` is the other end. */

import type { Bytes } from "../bytes.js";
import { loginModules, visitorModules } from "../generated/families.js";
import { servedBy, table } from "./operation.js";

export interface IssuerKeyData {
  bytes: Bytes;
  name: string;
  schema: object;
  id: Bytes;
  pseudonyms: boolean;
  revocable: boolean;
}

export interface IssuerData {
  bytes: Bytes;
  publicKey: IssuerKeyData;
}

export interface StatementData {
  values: object;
  expires: string;
  linked: boolean;
  pseudonyms: boolean;
  revocationId?: number;
}

export interface TermsData extends StatementData {
  subject?: string;
}

export interface RevocationListData {
  bytes: Bytes;
  keyId: Bytes;
  madeAt: number;
  lapsesAt: number;
  ids: number[];
}

export interface CredentialData extends StatementData {
  bytes: Bytes;
  issuer: IssuerKeyData;
  fields: string[];
}

/** What an issuer is about to certify. Times are in seconds since 1970. */
export interface Issuance {
  issuer: Uint8Array;
  values: unknown;
  expires: string | Date | undefined;
  link: string[] | undefined;
  now: number;
}

/** A holder's side of a blind issuance. All its secrets are drawn from `secret`. */
interface Application {
  key: Uint8Array;
  offer: Uint8Array;
  secret: Uint8Array;
  holderSecret: Uint8Array | undefined;
}

interface NewIssuer {
  name: string;
  schema: object;
  pseudonyms: boolean;
  revocable: boolean;
}

/** A credential, and the ledger ids that must be claimed before it leaves. */
interface Issued {
  credential: CredentialData;
  link?: Bytes;
  revocation?: Bytes;
}

interface Offering extends Issuance {
  deadline: number;
  inLedger: boolean;
  subject: string | undefined;
}

/** Times are in ms since 1970, and `ids` ascend strictly. */
interface NewList {
  issuer: Uint8Array;
  ids: number[];
  madeAt: number;
  lapsesAt: number;
}

/** The ledger ids that must be claimed or bound before a blind request is signed. */
export interface Claims {
  /** A hash of the request. */
  request: Bytes;
  binding?: { holder: Bytes; subject: Bytes };
  subject?: string;
  revocationId?: number;
  offer: Bytes;
  offerInLedger: boolean;
  link?: Bytes;
}

export const ISSUER = table("login", {
  createIssuer: servedBy<NewIssuer, IssuerData>(loginModules),
  readIssuer: servedBy<{ issuer: Uint8Array }, IssuerData>(loginModules),
  issue: servedBy<Issuance & { holderSecret: Uint8Array | undefined }, Issued>(loginModules),
  offerBlind: servedBy<Offering, { offer: Bytes; id: Bytes; revocation?: Bytes }>(loginModules),
  checkBlind: servedBy<{ handle: number; issuer: Uint8Array; request: Uint8Array; now: number }, Claims>(loginModules),
  signBlind: servedBy<{ handle: number }, Bytes>(loginModules),
  discardBlind: servedBy<{ handle: number }, void>(loginModules),
  writeList: servedBy<NewList, RevocationListData>(loginModules),
  readList: servedBy<{ list: Uint8Array }, RevocationListData>(loginModules),
  verifyList: servedBy<{ list: Uint8Array; key: Uint8Array }, void>(loginModules),
});

export const HOLDER = table("login", {
  readIssuerKey: servedBy<{ key: Uint8Array }, IssuerKeyData>(visitorModules),
  readCredential: servedBy<{ credential: Uint8Array; verified: boolean }, CredentialData>(visitorModules),
  delegate: servedBy<{ credential: Uint8Array; fields: readonly string[] }, CredentialData>(visitorModules),
  /** Reads the secret that is given, or else makes one. */
  loadHolderSecret: servedBy<{ holderSecret: Uint8Array | undefined }, { bytes: Bytes }>(visitorModules),
  readOfferBlind: servedBy<{ key: Uint8Array; offer: Uint8Array }, TermsData>(visitorModules),
  requestBlind: servedBy<Application, TermsData & { request: Bytes }>(visitorModules),
  finishBlind: servedBy<Application & { response: Uint8Array }, CredentialData>(visitorModules),
});
