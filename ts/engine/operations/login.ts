/** The two sides of the handshake. `rust/wasm/src/login` is the other end. Times are in seconds since 1970. */

import type { Bytes } from "../bytes.js";
import type { ErrorData } from "../errors.js";
import { loginModules, visitorModules } from "../generated/families.js";
import type { CurveName, SchemeName } from "../modules.js";
import type { Version } from "../version.js";
import { type NoInput, type Operation, servedBy, table } from "./operation.js";
import type { Outline } from "./policy.js";

/** A message to send, and the most bytes that its answer may have. */
export interface Flight {
  message: Bytes;
  maxNextBytes: number;
}

/** What a login leaves each side with, 32 bytes each. One side's `send` is the other's `receive`. */
export interface SessionSecrets {
  send: Bytes;
  receive: Bytes;
  exporter: Bytes;
  /** In hex, if the offer asked for one. */
  pseudonym?: string;
}

/**
 * The pseudonym that a server asks for. A holder has one for each site, topic and issuer.
 *
 * @example
 * const describe = ({ site, topic }: PseudonymRequest) => `${site} will recognise you${topic && ` for ${topic}`}`;
 */
export interface PseudonymRequest {
  /** The origin that will recognise the holder, with `https` for `wss` and `http` for `ws`. */
  site: string;
  /** Text of the server's choice, such as `"poll 7"`. Empty for a lasting account. */
  topic: string;
  /** The name of the issuer whose credential gives it. */
  issuer: string;
}

/** A circuit file. An instance that has seen its text knows it by its number. */
export interface NumberedCircuit {
  name: string;
  number: number;
  text?: string;
}

/** An operation that takes circuits, and does nothing if it lacks the text of one. */
export type WithCircuits<Input, Output> = Operation<
  Input & { circuits: NumberedCircuit[] },
  Output | { lacksCircuits: true }
>;

function withCircuits<Input, Output>(modules: typeof loginModules): Omit<WithCircuits<Input, Output>, "name"> {
  return servedBy(modules);
}

/** Names a login in progress. */
export interface Handle {
  handle: number;
}

/** A login in progress, and what the other side has just sent. */
export interface Step extends Handle {
  message: Uint8Array;
}

export interface IdentityData {
  bytes: Bytes;
  publicKey: { bytes: Bytes };
}

interface Belongings extends Handle {
  secret: Uint8Array;
  credentials: Uint8Array[];
  serverKey: Uint8Array | undefined;
  ahead: boolean;
}

interface OfferData {
  curve: CurveName;
  scheme: SchemeName;
  issuers: string[];
  /** For each issuer, the keys that will do. */
  keyIds: Bytes[][];
  policy: string;
  audiences: string[];
  /** The origins of pages that may relay this login, beside each audience's own. */
  pages: string[];
  pseudonym?: PseudonymRequest;
  /** Why the offer cannot be shown to anyone. */
  unreadable?: ErrorData;
}

type Decline = { message: Bytes; declined: true };

export type Hello = Flight & { version: Version };

/** Version 1's commit, or version 2's finish, which ends the login. */
type Proof = (Flight & { secrets?: undefined }) | { message: Bytes; secrets: SessionSecrets };

export const CLIENT = table("login", {
  outline: servedBy<{ text: string }, Outline>(visitorModules),
  readServerKey: servedBy<{ key: Uint8Array }, { bytes: Bytes }>(visitorModules),
  load: withCircuits<Pick<Belongings, "credentials" | "serverKey">, void>(visitorModules),
  hello: withCircuits<Belongings, Hello[]>(visitorModules),
  readOffer: servedBy<Step & { version: Version; audience: string; now: number }, OfferData>(visitorModules),
  decline: servedBy<Handle, Decline>(visitorModules),
  answer: servedBy<Handle, Decline | (Flight & { declined?: undefined })>(visitorModules),
  explain: servedBy<Handle, ErrorData>(visitorModules),
  prove: servedBy<Step, Proof>(visitorModules),
  reveal: servedBy<Step, Flight>(visitorModules),
  confirm: servedBy<Step, SessionSecrets>(visitorModules),
  discardClient: servedBy<Handle, void>(visitorModules),
});

/** What a server asks of one visitor, and as whom. */
export interface TermsData {
  version: Version;
  issuers: Uint8Array[];
  policy: string | undefined;
  audiences: readonly string[];
  pages: readonly string[] | undefined;
  identity: Uint8Array | undefined;
  pseudonym: PseudonymRequest | undefined;
  lists: Uint8Array[];
  now: number;
}

export type Challenged =
  (Flight & { issuerKeys: { name: string; keyId: Bytes }[]; error?: undefined }) | { error: ErrorData };

/** `ambiguity` is set if a bare word in the policy was read as another issuer's field. */
type Reading = { ambiguity?: ErrorData };

type Cost = { inputBits: number; andGates: number };

export const SERVER = table("login", {
  createIdentity: servedBy<NoInput, IdentityData>(loginModules),
  readIdentity: servedBy<{ identity: Uint8Array }, IdentityData>(loginModules),
  cost: withCircuits<Omit<TermsData, "audiences" | "pages" | "identity">, Cost>(loginModules),
  checkTerms: withCircuits<TermsData, Reading>(loginModules),
  garbleAhead: withCircuits<TermsData & { poolSize: number }, boolean>(loginModules),
  offer: withCircuits<TermsData & Step, Flight & Reading & { policy: string }>(loginModules),
  challenge: servedBy<{ logins: Step[] }, Challenged[]>(loginModules),
  open: servedBy<Step, Flight>(loginModules),
  accept: servedBy<Step, { accept?: Bytes; secrets: SessionSecrets }>(loginModules),
  discardServer: servedBy<Handle, void>(loginModules),
});
