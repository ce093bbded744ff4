/** The party that issues keys. */

import { now } from "../engine/clock.js";
import { invalidArgument } from "../engine/errors.js";
import { ENCRYPTION_SCHEMES } from "../engine/generated/registry.js";
import { type CurveName, curveOption } from "../engine/modules.js";
import { ABE, type AuthorityData } from "../engine/operations/abe.js";
import { checkOptions, choiceOption, integerOption, refuseOptions } from "../engine/options.js";
import { bytesOf, type StoredForm, unpackStored } from "../engine/stored.js";
import { runnerFor } from "../engine/worker.js";
import type { FlagName, Schema, Values } from "../policy/index.js";
import { valuesArgument } from "../policy/values.js";
import type { Amended, Amendment } from "./amendment.js";
import { SecretKey } from "./keys.js";
import { AuthorityPublicKey, EncryptionKey } from "./public-key.js";
import { type EncryptionScheme, GOALS, type OptimizationGoal, runnerForWork, suiteOf } from "./suite.js";

export { AuthorityPublicKey, type EncryptionCost, type PublicKeyOptions } from "./public-key.js";
export type { EncryptionScheme, OptimizationGoal, Placement } from "./suite.js";

/**
 * The choices of `Authority.create`. Later, `amend` can add to the schema, and nothing else can change.
 *
 * @example
 * await Authority.create({ schema: { nurse: "flag" }, optimize: "keygen" });
 */
export interface AuthorityOptions<S extends Schema = Schema> {
  /** The fields that keys hold. Without one, any name is a flag, a 32-bit `uint` or text. */
  schema?: S;
  /** `"bls12-381"` by default. */
  curve?: CurveName;
  /** `"ac17-lu"` by default. */
  scheme?: EncryptionScheme;
  /** `"encrypt"` by default. */
  optimize?: OptimizationGoal;
}

/** A number becomes dozens of attributes, so few fields make a large job. */
const MANY_FIELDS = 16;

/**
 * The master key. It issues secret keys and opens every ciphertext of its own, so keep it secret, and keep a copy.
 *
 * @example
 * const authority = await Authority.create({ schema: { nurse: "flag", clearance: { type: "uint", bits: 4 } } });
 * const key = await authority.issue({ nurse: true, clearance: 4 });
 * const sealed = await encrypt(authority.publicKey, "nurse and clearance >= 3", "the record");
 */
export class Authority<S extends Schema = Schema> extends EncryptionKey {
  /** The id of its public key, in hex. */
  readonly id: string;
  /** What to publish. */
  readonly publicKey: AuthorityPublicKey<S>;

  private constructor({ bytes, publicKey }: AuthorityData) {
    super(bytes, publicKey);
    this.publicKey = new AuthorityPublicKey(publicKey);
    this.id = this.publicKey.id;
  }

  /**
   * Makes a new master key.
   *
   * @example
   * const authority = await Authority.create({ scheme: "rw13", optimize: "keygen" });
   * @throws `INVALID_ARGUMENT` for a bad option or schema, a `location` field, or `ac17` or `wat11-i` with no schema
   * or with a `text` field; `LIMIT_EXCEEDED`
   */
  static async create<const S extends Schema = Schema>(options?: AuthorityOptions<S>): Promise<Authority<S>> {
    const given = checkOptions(options, "Authority.create", ["schema", "curve", "scheme", "optimize"]);
    const { schema, scheme = "ac17-lu", optimize = "encrypt" } = given;
    if (schema === null) throw invalidArgument("schema must be an object. Leave it out to have none");
    const suite = { curve: curveOption(given.curve), scheme: choiceOption(scheme, "scheme", ENCRYPTION_SCHEMES) };
    const input = { schema, scheme, optimize: choiceOption(optimize, "optimize", GOALS) };
    const listsAttributes = scheme === "ac17" || scheme === "wat11-i";
    return new Authority(await runnerFor({ large: listsAttributes }).call(ABE.create, input, suite));
  }

  /**
   * Reads what `toBytes` or `toText` gave, and checks the secret against its public key.
   *
   * @example
   * const authority = await Authority.from(await readFile("clinic.key"));
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from<S extends Schema = Schema>(form: StoredForm): Promise<Authority<S>> {
    refuseOptions(arguments[1], "Authority.from");
    const { bytes, ...preamble } = unpackStored(form, "Authority");
    const publicKey = await runnerForWork(bytes).call(ABE.loadAuthority, { key: bytes }, suiteOf(preamble));
    return new Authority({ bytes, publicKey });
  }

  /** The fields that keys hold, unless the authority has no schema. */
  get schema(): S | undefined {
    return this.publicKey.schema;
  }

  /**
   * Makes the next revision of this authority, with the same id. Store it in place of this one, and publish its
   * `publicKey`. Old keys open what they did, and those new files whose policy they meet.
   *
   * @example
   * const next = await authority.amend({ add: { until: "date" }, require: "until >= today" });
   * @throws `INVALID_ARGUMENT` for an addition that redefines a field or a value, for any with no schema or with `ac17`
   * or `wat11-i`, and for a `revision` that is not higher; `POLICY_SYNTAX` and `POLICY_INVALID` for the clause;
   * `LIMIT_EXCEEDED`
   */
  async amend<Own extends Schema, const Added extends Schema = Record<never, never>>(
    this: Authority<Own>,
    amendment: Amendment<Added>,
  ): Promise<Authority<Amended<Own, Added>>> {
    refuseOptions(arguments[1], "amend");
    const { add, require: text, revision } = checkOptions(amendment, "amend", ["add", "require", "revision"]);
    if (add === undefined && text === undefined && revision === undefined) {
      throw invalidArgument("amend needs at least one of add, require and revision");
    }
    if (add === null) throw invalidArgument("add must be an object. Leave it out to add nothing");
    if (text !== undefined && text !== null && typeof text !== "string") {
      throw invalidArgument("require must be a policy as a string, or null to remove the clause");
    }
    if (revision !== undefined) integerOption(revision, "revision", 1);
    const key = bytesOf(this);
    const added = valuesArgument(add, undefined) as object | undefined;
    const input = { key, add: added, require: text === undefined ? undefined : { text }, revision, now: now() };
    return new Authority(await runnerForWork(key, text ?? "").call(ABE.amend, input, this));
  }

  /**
   * Makes a secret key for these values, or for a list of flags that are true.
   *
   * @example
   * const key = await authority.issue({ nurse: true, clearance: 4 });
   * const other = await authority.issue(["nurse", "on_duty"]);
   * @throws `INVALID_ARGUMENT`, naming the field, or for an option such as `expires`: give the key a date field; `LIMIT_EXCEEDED`
   */
  async issue<Own extends Schema>(
    // Naming the schema through `this` lets an authority of any schema pass as a plain `Authority`.
    this: Authority<Own>,
    values: NoInfer<Values<Own> | readonly FlagName<Own>[]>,
  ): Promise<SecretKey<Own>> {
    refuseOptions(arguments[1], "issue");
    if (typeof values !== "object" || values === null) {
      throw invalidArgument("issue takes an object of attribute values, or a list of flag names");
    }
    const large = Object.keys(this.schema ?? values).length > MANY_FIELDS;
    const issued = await runnerFor({ large }).call(
      ABE.issue,
      { key: bytesOf(this), values: valuesArgument(values, this.schema) },
      this,
    );
    return new SecretKey(issued, this.publicKey);
  }
}
