import { SIGNATURES } from "../engine/operations/hazmat.js";
import type { CallSync } from "../engine/runner.js";
import type { KeyPair } from "./types.js";

/**
 * A signature, with what it signs and the key that should have made it.
 *
 * @example
 * curve.signatures.verifyMany([{ publicKey, message, signature }]);
 */
export interface SignatureClaim {
  publicKey: Uint8Array;
  message: Uint8Array;
  signature: Uint8Array;
}

/**
 * BLS with no hash: messages are points of G1, and k·σ signs k·m. That makes it unforgeable only on random points.
 *
 * @example
 * const { publicKey, secretKey } = curve.signatures.keygen();
 * const signature = curve.signatures.sign(secretKey, message);
 * curve.signatures.verify(publicKey, curve.g1Mul(message, 5n), curve.g1Mul(signature, 5n)); // true
 */
export interface Signatures {
  /** A public key in G2, and its secret. */
  keygen(): KeyPair;
  /** Signs a point of G1 other than the identity. */
  sign(secretKey: Uint8Array, message: Uint8Array): Uint8Array;
  /** Whether the signature is valid. */
  verify(publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array): boolean;
  /** Whether all are valid, by one multi-pairing with random 128-bit coefficients. */
  verifyMany(claims: readonly SignatureClaim[]): boolean;
}

export function createSignatures(call: CallSync): Signatures {
  return {
    keygen: () => call(SIGNATURES.keygen, {}),
    sign: (secretKey, message) => call(SIGNATURES.sign, { secretKey, message }),
    verify: (publicKey, message, signature) => call(SIGNATURES.verify, { claims: [{ publicKey, message, signature }] }),
    verifyMany: (claims) => call(SIGNATURES.verify, { claims }),
  };
}
