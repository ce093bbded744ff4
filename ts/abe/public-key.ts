/** What anyone needs to encrypt. */

import { type Bytes, toHex } from "../engine/bytes.js";
import { now } from "../engine/clock.js";
import { invalidArgument } from "../engine/errors.js";
import { deepFreeze } from "../engine/freeze.js";
import type { CurveName } from "../engine/modules.js";
import { ABE, type Origin, type PublicKeyData } from "../engine/operations/abe.js";
import { checkOptions, integerOption, refuseOptions } from "../engine/options.js";
import { readPreamble } from "../engine/preamble.js";
import { bytesOf, Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import type { Schema } from "../policy/index.js";
import {
  type EncryptionScheme,
  optionsUnlessIndex,
  type Placement,
  policyArgument,
  runnerForWork,
  suiteOf,
} from "./suite.js";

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

/**
 * What `AuthorityPublicKey.from` holds a key to.
 *
 * @example
 * await AuthorityPublicKey.from(text, { id: CLINIC_ID, minRevision: 3 });
 */
export interface PublicKeyOptions {
  /** The `id` of the authority that you trust. */
  id?: string | undefined;
  /** The lowest `revision` to accept. An older one is still validly signed, so nothing else stops it from coming back. */
  minRevision?: number | undefined;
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
  /** A hash of the authority's first key, in hex. Ciphertexts and secret keys name it as their `authority`. */
  readonly id: string;
  /** The fields that policies may name, unless the authority has no schema. */
  readonly schema: S | undefined;
  /** 0 for an authority's first key, and higher after each `amend`. */
  readonly revision: number;
  /** The clause that every policy under this key is ANDed with, if there is one. */
  readonly require: string | undefined;

  /** Not for callers: use `authority.publicKey` or `from`. */
  constructor(data: PublicKeyData) {
    super(data.bytes, data);
    this.id = toHex(data.authority);
    this.schema = deepFreeze(data.schema as S | undefined);
    this.revision = data.revision;
    this.require = data.require;
  }

  /**
   * Reads what `toBytes` or `toText` gave, and checks every point and the signature of an amendment.
   *
   * @example
   * const publicKey = await AuthorityPublicKey.from(text, { id: CLINIC_ID, minRevision: 3 });
   * @throws `MALFORMED`, also for a forged amendment; `UNSUPPORTED_VERSION`; `INVALID_ARGUMENT`, also for another
   * authority than `id`, or a revision below `minRevision`
   */
  static async from<S extends Schema = Schema>(
    form: StoredForm,
    options?: PublicKeyOptions | number,
  ): Promise<AuthorityPublicKey<S>> {
    const given = optionsUnlessIndex(options);
    const { id, minRevision = 0 } = checkOptions(given, "AuthorityPublicKey.from", ["id", "minRevision"]);
    if (id !== undefined && (typeof id !== "string" || !/^[0-9a-f]{32}$/i.test(id.trim()))) {
      throw invalidArgument("id must be the 32 hex digits of an authority's id");
    }
    integerOption(minRevision, "minRevision", 0);
    const { bytes, ...preamble } = unpackStored(form, "AuthorityPublicKey");
    const key = new AuthorityPublicKey<S>(
      await runnerForWork(bytes).call(ABE.loadPublicKey, { key: bytes }, suiteOf(preamble)),
    );
    if (id !== undefined && key.id !== id.trim().toLowerCase()) {
      throw invalidArgument(`This is the public key of another authority: its id is ${key.id}, not ${id.trim()}`);
    }
    if (key.revision < minRevision) {
      const cause = `This public key is revision ${key.revision}, older than the ${minRevision} that minRevision asks for`;
      throw invalidArgument(`${cause}. Get the newest from the authority`);
    }
    return key;
  }

  /**
   * Checks a policy as `encrypt` would, and measures it with the required clause, without encrypting.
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
