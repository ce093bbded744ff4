/** The building blocks. `rust/wasm/src/hazmat` is the other end. A list of points comes back joined. */

import { hazmatModules } from "../generated/families.js";
import { type NoInput, servedBy, table } from "./operation.js";

type List = readonly Uint8Array[];
type One = { a: Uint8Array };
type Two = { a: Uint8Array; b: Uint8Array };
type Keys = { publicKey: Uint8Array; secretKey: Uint8Array };
type Labels = readonly [Uint8Array, Uint8Array];

export const SCALARS = table("hazmat.scalar", {
  largest: servedBy<NoInput, Uint8Array>(hazmatModules),
  random: servedBy<NoInput, Uint8Array>(hazmatModules),
  hash: servedBy<{ message: Uint8Array | undefined; domain: Uint8Array }, Uint8Array>(hazmatModules),
  decode: servedBy<One, Uint8Array>(hazmatModules),
  add: servedBy<Two, Uint8Array>(hazmatModules),
  sub: servedBy<Two, Uint8Array>(hazmatModules),
  mul: servedBy<Two, Uint8Array>(hazmatModules),
  div: servedBy<Two, Uint8Array>(hazmatModules),
  equals: servedBy<Two, boolean>(hazmatModules),
});

const POINTS = {
  generator: servedBy<NoInput, Uint8Array>(hazmatModules),
  sum: servedBy<{ points: List }, Uint8Array>(hazmatModules),
  mul: servedBy<{ points: List; scalars: List }, Uint8Array>(hazmatModules),
  combine: servedBy<{ points: List; scalars: List }, Uint8Array>(hazmatModules),
  hash: servedBy<{ messages: List; domain: Uint8Array }, Uint8Array>(hazmatModules),
};

export const G1 = table("hazmat.g1", POINTS);
export const G2 = table("hazmat.g2", POINTS);

const TARGET = {
  pairing: servedBy<{ g1: List; g2: List }, Uint8Array>(hazmatModules),
  mul: servedBy<Two, Uint8Array>(hazmatModules),
  div: servedBy<Two, Uint8Array>(hazmatModules),
  pow: servedBy<{ base: Uint8Array; exponent: Uint8Array }, Uint8Array>(hazmatModules),
};

export const GT = table("hazmat.gt", { ...TARGET, isOne: servedBy<{ g1: List; g2: List }, boolean>(hazmatModules) });

// These take elements as they lay in memory, and check none. Only `decode` may be given a caller's bytes.

const DECODED_POINTS = {
  ...POINTS,
  decode: servedBy<{ points: List }, Uint8Array>(hazmatModules),
  encode: servedBy<{ points: List }, Uint8Array>(hazmatModules),
  sub: servedBy<Two, Uint8Array>(hazmatModules),
  equals: servedBy<Two, boolean>(hazmatModules),
};

export const DECODED_G1 = table("hazmat.decoded.g1", DECODED_POINTS);
export const DECODED_G2 = table("hazmat.decoded.g2", DECODED_POINTS);

export const DECODED_GT = table("hazmat.decoded.gt", {
  ...TARGET,
  decode: servedBy<One, Uint8Array>(hazmatModules),
  encode: servedBy<One, Uint8Array>(hazmatModules),
  equals: servedBy<Two, boolean>(hazmatModules),
});

type UnderSchema = { schema: object | undefined };
type Shared = { policy: string; rows: { attribute: string; occurrence: number; share: Uint8Array }[] };
type Weighted = { row: number; attribute: string; coefficient: Uint8Array }[];

export const SHARING = table("hazmat.sharing", {
  attributes: servedBy<UnderSchema & { values: unknown }, string[]>(hazmatModules),
  share: servedBy<UnderSchema & { secret: Uint8Array; policy: string; now: number }, Shared>(hazmatModules),
  coefficients: servedBy<UnderSchema & { policy: string; attributes: readonly string[] }, Weighted>(hazmatModules),
});

type Claim = { publicKey: Uint8Array; message: Uint8Array; signature: Uint8Array };

export const SIGNATURES = table("hazmat.signatures", {
  keygen: servedBy<NoInput, Keys>(hazmatModules),
  sign: servedBy<{ secretKey: Uint8Array; message: Uint8Array }, Uint8Array>(hazmatModules),
  verify: servedBy<{ claims: readonly Claim[] }, boolean>(hazmatModules),
});

type Certified = { masterKey: Uint8Array; publicKey: Uint8Array };

const ASE = {
  setup: servedBy<{ bits: number }, Keys>(hazmatModules),
  certify: servedBy<{ masterKey: Uint8Array; masterSecret: Uint8Array; bits: readonly boolean[] }, Keys>(hazmatModules),
  verify: servedBy<Certified, boolean>(hazmatModules),
  encrypt: servedBy<Certified & { labels: readonly Labels[] }, Uint8Array>(hazmatModules),
  decrypt: servedBy<{ secretKey: Uint8Array; ciphertext: Uint8Array }, Uint8Array[]>(hazmatModules),
  unlink: servedBy<{ secretKey: Uint8Array }, Keys>(hazmatModules),
  project: servedBy<{ secretKey: Uint8Array; indices: readonly number[] }, Keys>(hazmatModules),
};

export const ELH = table("hazmat.elh", ASE);
export const IBE = table("hazmat.ibe", ASE);

/** A circuit file, and the bits that its first output must have, lowest first. */
export interface PredicateSource {
  text: string;
  result: boolean[];
}

type Source = { source: PredicateSource };
type Garbled = Source & { garbled: Uint8Array };

export const GARBLING = table("hazmat.garbling", {
  describe: servedBy<Source, { wires: number[]; andGates: number }>(hazmatModules),
  garble: servedBy<Source, { garbled: Uint8Array; inputLabels: Labels[]; trueLabel: Uint8Array }>(hazmatModules),
  evaluate: servedBy<Garbled & { labels: List; bits: readonly boolean[] }, Uint8Array>(hazmatModules),
  verify: servedBy<Garbled & { inputLabels: readonly Labels[] }, Uint8Array | undefined>(hazmatModules),
});
