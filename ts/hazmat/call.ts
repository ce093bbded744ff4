/** What the parts of `abke/hazmat` share. */

import { invalidArgument } from "../engine/errors.js";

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

export function checkArray<Item>(value: readonly Item[], name: string): readonly Item[] {
  if (Array.isArray(value)) return value;
  throw invalidArgument(`${name} must be an array`);
}

export function checkBigInt(value: unknown, name: string): bigint {
  if (typeof value === "bigint") return value;
  throw invalidArgument(`${name} must be a bigint`);
}
