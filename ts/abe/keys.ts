/** A holder's key, and the two halves that it splits into for a proxy. */

import { toHex } from "../engine/bytes.js";
import { invalidArgument } from "../engine/errors.js";
import { deepFreeze } from "../engine/freeze.js";
import { ABE, type RetrievalKeyData, type SecretKeyData, type TransformKeyData } from "../engine/operations/abe.js";
import { checkOptions, refuseOptions } from "../engine/options.js";
import type { Runner } from "../engine/runner.js";
import { bytesOf, type StoredForm, unpackStored } from "../engine/stored.js";
import type { FieldName, Schema, Values } from "../policy/index.js";
import { valuesArgument } from "../policy/values.js";
import { AuthorityPublicKey, EncryptionKey } from "./public-key.js";
import { optionsUnlessIndex, runnerForWork, suiteOf } from "./suite.js";

/**
 * What `key.outsource()` gives. Together the two are as good as the key.
 *
 * @example
 * const { transformKey, retrievalKey } = await key.outsource();
 */
export interface OutsourcedKey {
  /** For the proxy. */
  transformKey: TransformKey;
  /** For the holder alone. */
  retrievalKey: RetrievalKey;
}

/**
 * The options of `key.delegate`.
 *
 * @example
 * await key.delegate(["nurse"], { only: { wards: ["icu"] } });
 */
export interface DelegateOptions<S extends Schema = Schema> {
  /** Sets to keep with only these of their members. The others are withheld: they meet neither `has` nor its negation. */
  only?: { readonly [Name in keyof S]?: readonly string[] } | undefined;
}

/**
 * A holder's key. It opens the ciphertexts whose policy its values meet.
 *
 * @example
 * const key = await SecretKey.from(localStorage.getItem("key"));
 * const record = await decrypt(key, sealed);
 */
export class SecretKey<S extends Schema = Schema> extends EncryptionKey {
  /** The id of the authority that issued it, in hex. */
  readonly authority: string;
  /** That authority's public key, at the revision that issued this key. There may be a newer one. */
  readonly publicKey: AuthorityPublicKey<S>;
  /** What the key holds. A field that delegation dropped is left out. */
  readonly values: Readonly<Partial<Values<S>>>;
  /** The values of its sets that delegation withheld. */
  readonly withheld: { readonly [name: string]: readonly string[] };

  /** Not for callers: use `authority.issue` or `from`. */
  constructor({ bytes, values, withheld }: SecretKeyData, publicKey: AuthorityPublicKey<S>) {
    super(bytes, publicKey);
    this.authority = publicKey.id;
    this.publicKey = publicKey;
    this.values = deepFreeze(values as Partial<Values<S>>);
    this.withheld = deepFreeze(withheld as SecretKey["withheld"]);
  }

  /**
   * Reads what `toBytes` or `toText` gave, and checks the key against the public key inside it.
   *
   * @example
   * const key = await SecretKey.from(text);
   * if (key.authority !== trusted.id) throw new Error("This key is not from the clinic");
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from<S extends Schema = Schema>(form: StoredForm): Promise<SecretKey<S>> {
    refuseOptions(arguments[1], "SecretKey.from");
    const { bytes, ...preamble } = unpackStored(form, "SecretKey");
    const loaded = await runnerForWork(bytes).call(ABE.loadSecretKey, { key: bytes }, suiteOf(preamble));
    return new SecretKey({ ...loaded, bytes }, new AuthorityPublicKey<S>(loaded.publicKey));
  }

  /**
   * Makes a key with only these fields, without the authority. A dropped field is absent, so it meets neither a
   * condition nor its negation. Two delegates cannot be put back together. What `publicKey.require` reads is always
   * kept, or the delegate would open no new file.
   *
   * @example
   * const forTablet = await key.delegate(["nurse"]);
   * const forOneWard = await key.delegate(["nurse"], { only: { wards: ["icu"] } });
   * @throws `INVALID_ARGUMENT` for a field, or a member of a set, that the key lacks
   */
  async delegate(fields: readonly FieldName<S>[], options?: DelegateOptions<S>): Promise<SecretKey<S>> {
    const given = checkOptions(optionsUnlessIndex(options), "delegate", ["only"]);
    // A set that is named through a getter or a prototype would otherwise be delegated whole.
    const only = valuesArgument(given.only, undefined) as object | undefined;
    if (!Array.isArray(fields) || Array.from(fields).some((field) => typeof field !== "string")) {
      throw invalidArgument("delegate takes a list of field names");
    }
    const isRecord = Object.prototype.toString.call(only) === "[object Object]";
    if (only !== undefined && !(isRecord && Object.values(only).every(Array.isArray))) {
      throw invalidArgument("only must be an object from the names of sets to lists of their members");
    }
    const key = bytesOf(this);
    return new SecretKey(await runnerForWork(key).call(ABE.delegate, { key, fields, only }, this), this.publicKey);
  }

  /**
   * Splits the key, so that a proxy can do the pairings without learning a plaintext. Each call gives a new pair.
   *
   * @example
   * const { transformKey, retrievalKey } = await key.outsource();
   * const record = await decrypt(retrievalKey, await transform(transformKey, sealed));
   */
  async outsource(): Promise<OutsourcedKey> {
    refuseOptions(arguments[0], "outsource");
    return splitKey(this);
  }
}

/** `key.outsource`, until `signal` aborts. */
export async function splitKey(secretKey: SecretKey, signal?: AbortSignal): Promise<OutsourcedKey> {
  const key = bytesOf(secretKey);
  const { transformKey, retrievalKey } = await runnerForWork(key).call(ABE.outsource, { key }, secretKey, signal);
  return { transformKey: new TransformKey(transformKey), retrievalKey: new RetrievalKey(retrievalKey) };
}

/**
 * The proxy's half of an outsourced key. It shows the holder's values, and opens nothing.
 *
 * @example
 * const short = await transform(await TransformKey.from(uploaded), sealed);
 */
export class TransformKey extends EncryptionKey {
  /** A hash of the key, in hex, by which a proxy knows it. */
  readonly id: string;
  /** The id of the authority, in hex. */
  readonly authority: string;

  /** Not for callers: use `key.outsource` or `from`. */
  constructor(data: TransformKeyData) {
    super(data.bytes, data);
    this.id = toHex(data.id);
    this.authority = toHex(data.authority);
  }

  /**
   * Reads what `toBytes` or `toText` gave, and checks every point.
   *
   * @example
   * const transformKey = await TransformKey.from(text);
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from(form: StoredForm): Promise<TransformKey> {
    refuseOptions(arguments[1], "TransformKey.from");
    return loadTransformKey(form);
  }
}

/** `TransformKey.from`, with the checks on that runner. */
export async function loadTransformKey(form: StoredForm, signal?: AbortSignal, runner?: Runner): Promise<TransformKey> {
  const { bytes, ...preamble } = unpackStored(form, "TransformKey");
  const place = runner ?? runnerForWork(bytes);
  return new TransformKey(await place.call(ABE.loadTransformKey, { key: bytes }, suiteOf(preamble), signal));
}

/**
 * The holder's half of an outsourced key: a few hundred bytes that open what the matching transform key shortened.
 *
 * @example
 * const record = await decrypt(await RetrievalKey.from(text), short);
 */
export class RetrievalKey extends EncryptionKey {
  /** The id of the authority, in hex. */
  readonly authority: string;

  /** Not for callers: use `key.outsource` or `from`. */
  constructor(data: RetrievalKeyData) {
    super(data.bytes, data);
    this.authority = toHex(data.authority);
  }

  /**
   * Reads what `toBytes` or `toText` gave.
   *
   * @example
   * const retrievalKey = await RetrievalKey.from(text);
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from(form: StoredForm): Promise<RetrievalKey> {
    refuseOptions(arguments[1], "RetrievalKey.from");
    const { bytes, ...preamble } = unpackStored(form, "RetrievalKey");
    return new RetrievalKey(await runnerForWork(bytes).call(ABE.loadRetrievalKey, { key: bytes }, suiteOf(preamble)));
  }
}
