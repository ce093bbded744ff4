/** Issuers and credentials. `rust/wasm/src/login/issuance.rs` is the other end. */

import type { Bytes } from "../bytes.js";
import { loginModules, visitorModules } from "../generated/families.js";
import { servedBy, table } from "./operation.js";

export interface IssuerKeyData {
  bytes: Bytes;
  name: string;
  schema: object;
  id: Bytes;
}

export interface IssuerData {
  bytes: Bytes;
  publicKey: IssuerKeyData;
}

export interface StatementData {
  values: object;
  expires: string;
  linked: boolean;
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
}

/** The ledger ids that must be claimed before a blind request is signed. */
interface Claims {
  offer: Bytes;
  offerInLedger: boolean;
  link?: Bytes;
}

export const ISSUER = table("login", {
  createIssuer: servedBy<{ name: string; schema: object }, IssuerData>(loginModules),
  readIssuer: servedBy<{ issuer: Uint8Array }, IssuerData>(loginModules),
  issue: servedBy<Issuance, { credential: CredentialData; link?: Bytes }>(loginModules),
  offerBlind: servedBy<Issuance & { deadline: number; inLedger: boolean }, { offer: Bytes; id: Bytes }>(loginModules),
  checkBlind: servedBy<{ handle: number; issuer: Uint8Array; request: Uint8Array; now: number }, Claims>(loginModules),
  signBlind: servedBy<{ handle: number }, Bytes>(loginModules),
  discardBlind: servedBy<{ handle: number }, void>(loginModules),
});

export const HOLDER = table("login", {
  readIssuerKey: servedBy<{ key: Uint8Array }, IssuerKeyData>(visitorModules),
  readCredential: servedBy<{ credential: Uint8Array }, CredentialData>(visitorModules),
  delegate: servedBy<{ credential: Uint8Array; fields: readonly string[] }, CredentialData>(visitorModules),
  requestBlind: servedBy<Application, StatementData & { request: Bytes }>(visitorModules),
  finishBlind: servedBy<Application & { response: Uint8Array }, CredentialData>(visitorModules),
});
