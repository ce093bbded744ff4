/** What anyone needs to encrypt. */

import { type Bytes, toHex } from "../engine/bytes.js";
import { now } from "../engine/clock.js";
import { deepFreeze } from "../engine/freeze.js";
import type { CurveName } from "../engine/modules.js";
import { ABE, type Origin, type PublicKeyData } from "../engine/operations/abe.js";
import { refuseOptions } from "../engine/options.js";
import { readPreamble } from "../engine/preamble.js";
import { bytesOf, Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import type { Schema } from "../policy/index.js";
import { type EncryptionScheme, type Placement, policyArgument, runnerForWork, suiteOf } from "./suite.js";

/**
 * The size of a policy under one public key.
 *
 * @example
 * const { rows, headerBytes } = await publicKey.cost("nurse and clearance >= 3");
 */
export interface EncryptionCost {
  /** The rows of the policy after numbers are expanded. Time and size grow with them. */
  rows: number;
  /** The exact length of a ciphertext's header. */
  headerBytes: number;
}

/** What the keys of encryption have in common. */
export abstract class EncryptionKey extends Stored {
  /** The curve that the authority chose. */
  readonly curve: CurveName;
  /** The scheme that the authority chose. */
  readonly scheme: EncryptionScheme;
  /** The variant of the scheme that `optimize` picked. */
  readonly placement: Placement;

  protected constructor(bytes: Bytes, { placement }: Pick<Origin, "placement">) {
    super(bytes);
    const { curve, scheme } = suiteOf(readPreamble(bytes));
    this.curve = curve;
    this.scheme = scheme;
    this.placement = placement;
  }
}

/**
 * An authority's public key. It encrypts to any policy, and opens nothing.
 *
 * @example
 * const publicKey = await AuthorityPublicKey.from(await (await fetch("/clinic.pub")).text());
 * const sealed = await encrypt(publicKey, "nurse and clearance >= 3", "the record");
 */
export class AuthorityPublicKey<S extends Schema = Schema> extends EncryptionKey {
  /** A hash of the key, in hex. Ciphertexts and secret keys name it as their `authority`. */
  readonly id: string;
  /** The fields that policies may name, unless the authority has no schema. */
  readonly schema: S | undefined;

  /** Not for callers: use `authority.publicKey` or `from`. */
  constructor(data: PublicKeyData) {
    super(data.bytes, data);
    this.id = toHex(data.authority);
    this.schema = deepFreeze(data.schema as S | undefined);
  }

  /**
   * Reads what `toBytes` or `toText` gave, and checks every point.
   *
   * @example
   * const publicKey = await AuthorityPublicKey.from(text);
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from<S extends Schema = Schema>(form: StoredForm): Promise<AuthorityPublicKey<S>> {
    refuseOptions(arguments[1], "AuthorityPublicKey.from");
    const { bytes, ...preamble } = unpackStored(form, "AuthorityPublicKey");
    return new AuthorityPublicKey(
      await runnerForWork(bytes).call(ABE.loadPublicKey, { key: bytes }, suiteOf(preamble)),
    );
  }

  /**
   * Checks a policy as `encrypt` would, and measures it without encrypting.
   *
   * @example
   * const { rows, headerBytes } = await publicKey.cost("nurse and clearance >= 3");
   * @throws `POLICY_SYNTAX`, `POLICY_INVALID`, `LIMIT_EXCEEDED`, `INVALID_ARGUMENT`
   */
  async cost(policy: string): Promise<EncryptionCost> {
    refuseOptions(arguments[1], "cost");
    const key = bytesOf(this);
    return runnerForWork(key, policyArgument(policy)).call(ABE.cost, { key, policy, now: now() }, this);
  }
}
