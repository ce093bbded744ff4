/** The types that the parts of `abke/hazmat` share. */

/**
 * A public key and its secret. These bytes have no version, and are not for storage.
 *
 * @example
 * const { publicKey, secretKey } = curve.signatures.keygen();
 */
export interface KeyPair {
  publicKey: Uint8Array;
  secretKey: Uint8Array;
}

/**
 * A wire's 16-byte labels, for 0 and for 1.
 *
 * @example
 * const [forZero, forOne] = curve.garbling.garble(predicate).inputLabels[0];
 */
export type LabelPair = readonly [Uint8Array, Uint8Array];
