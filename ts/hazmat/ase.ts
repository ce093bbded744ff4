import type { ELH } from "../engine/operations/hazmat.js";
import type { CallSync } from "../engine/runner.js";
import type { KeyPair, LabelPair } from "./types.js";

/**
 * Attribute-selective encryption: a sender encrypts two labels for each bit of a certified key. Its holder can
 * decrypt only the label that the bit selects, and the sender learns no bit.
 *
 * @example
 * const master = curve.elh.setup(2);
 * const key = curve.elh.unlink(curve.elh.certify(master, [true, false]).secretKey);
 * if (curve.elh.verify(master.publicKey, key.publicKey)) {
 *   const ciphertext = curve.elh.encrypt(master.publicKey, key.publicKey, [[a0, a1], [b0, b1]]);
 *   curve.elh.decrypt(key.secretKey, ciphertext); // [a1, b0]
 * }
 */
export interface Ase {
  /** An issuer's keys, for vectors of this many bits. */
  setup(bits: number): KeyPair;
  /** A holder's keys for one vector. */
  certify(master: KeyPair, bits: readonly boolean[]): KeyPair;
  /** Whether the issuer certified this key, or one that it was unlinked or projected from. */
  verify(masterKey: Uint8Array, publicKey: Uint8Array): boolean;
  /** Encrypts a pair of labels for each of the key's bits. It does not verify the key. */
  encrypt(masterKey: Uint8Array, publicKey: Uint8Array, labels: readonly LabelPair[]): Uint8Array;
  /** The label that each bit selects. */
  decrypt(secretKey: Uint8Array, ciphertext: Uint8Array): Uint8Array[];
  /** Keys for the same bits, which share no element with the old ones. */
  unlink(secretKey: Uint8Array): KeyPair;
  /** Keys for the bits at these indices alone, in ascending order. */
  project(secretKey: Uint8Array, indices: readonly number[]): KeyPair;
}

export function createAse(call: CallSync, ase: typeof ELH): Ase {
  return {
    setup: (bits) => call(ase.setup, { bits }),
    certify: (master, bits) =>
      call(ase.certify, { masterKey: master?.publicKey, masterSecret: master?.secretKey, bits }),
    verify: (masterKey, publicKey) => call(ase.verify, { masterKey, publicKey }),
    encrypt: (masterKey, publicKey, labels) => call(ase.encrypt, { masterKey, publicKey, labels }),
    decrypt: (secretKey, ciphertext) => call(ase.decrypt, { secretKey, ciphertext }),
    unlink: (secretKey) => call(ase.unlink, { secretKey }),
    project: (secretKey, indices) => call(ase.project, { secretKey, indices }),
  };
}
