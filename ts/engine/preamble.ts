/** The first bytes of every stored object, which say which module can read the rest: see docs/formats.md. */

import { AbkeError } from "./errors.js";
import type { CurveName } from "./modules.js";

export const PREAMBLE_BYTES = 9;
const FORMAT_VERSION = 1;

const KINDS = {
  1: "Issuer",
  2: "IssuerPublicKey",
  3: "Credential",
  4: "IssuanceOffer",
  5: "IssuanceRequest",
  6: "IssuanceResponse",
  7: "ServerIdentity",
  8: "ServerKey",
  16: "Authority",
  17: "AuthorityPublicKey",
  18: "SecretKey",
  19: "TransformKey",
  20: "RetrievalKey",
  21: "Ciphertext",
  22: "ShortCiphertext",
} as const;

const CURVES = { 1: "bls12-381", 2: "bn254" } as const;

const SCHEMES = {
  1: "elh",
  2: "ibe",
  3: "ed25519",
  16: "ac17-lu",
  17: "ac17",
  18: "wat11-i",
  19: "wat11-iv",
  20: "wat11-iv-g2",
  21: "rw13",
} as const;

export type Kind = (typeof KINDS)[keyof typeof KINDS];

export interface Preamble {
  kind: Kind;
  curve: CurveName;
  scheme: (typeof SCHEMES)[keyof typeof SCHEMES];
}

export function hasMagic(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, 4)) === "abke";
}

/** Reads the preamble of an object of one of the `expected` kinds, or of any kind if none is given. */
export function readPreamble(bytes: Uint8Array, ...expected: Kind[]): Preamble {
  const malformed = (found: string): AbkeError =>
    new AbkeError("MALFORMED", `Expected ${expected[0] ?? "an abke file"}, but got ${found}`);
  const lookUp = <Name>(table: Record<number, Name>, offset: number): Name | undefined => table[bytes[offset] ?? 0];

  if (!hasMagic(bytes)) throw malformed(bytes.length ? "data that abke did not write" : "no data");
  const version = bytes[4] ?? 0;
  if (version > FORMAT_VERSION) {
    const message = `Format version ${version} is newer than this release reads. Upgrade abke`;
    throw new AbkeError("UNSUPPORTED_VERSION", message);
  }
  const [kind, curve, scheme] = [lookUp(KINDS, 5), lookUp(CURVES, 6), lookUp(SCHEMES, 7)];
  if (!version || !kind || !curve || !scheme || bytes.length < PREAMBLE_BYTES) throw malformed("a damaged one");
  if (expected.length && !expected.includes(kind)) throw malformed(kind);
  return { kind, curve, scheme };
}
