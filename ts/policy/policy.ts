import { invalidArgument } from "../engine/errors.js";
import { POLICY, type PolicySource, type Trial } from "../engine/operations/policy.js";
import { checkOptions } from "../engine/options.js";
import { here } from "../engine/runner.js";
import type { Circuits, Explanation, FlagName, Schema, Values } from "./types.js";
import { valuesArgument } from "./values.js";

/**
 * The options of {@link Policy.parse}.
 *
 * @example
 * await Policy.parse("adder64(a, b) == 7", schema, { circuits: { adder64 } });
 */
export interface ParseOptions {
  /** The circuits that the policy may call. */
  circuits?: Circuits | undefined;
}

/**
 * The options of {@link Policy.evaluate} and {@link Policy.explain}.
 *
 * @example
 * await parsed.evaluate(values, { now: new Date("2030-01-01T00:00:00Z") });
 */
export interface EvaluateOptions {
  /** What `today` and `now` mean: a `Date`, or an ISO 8601 time with an offset. By default, the present. */
  now?: Date | string | undefined;
}

/**
 * A checked policy, for trying out and showing. Logins and encryption take its text.
 *
 * @example
 * const parsed = await Policy.parse("nurse && clearance>=3", { nurse: "flag", clearance: { type: "uint", bits: 4 } });
 * parsed.toString(); // "nurse and clearance >= 3"
 * await parsed.evaluate({ nurse: true, clearance: 4 }); // true
 */
export class Policy<S extends Schema = Schema> {
  readonly #source: PolicySource;

  private constructor(source: PolicySource) {
    if (typeof source?.text !== "string")
      throw invalidArgument("Make a Policy with `await Policy.parse(text, schema)`");
    this.#source = source;
  }

  /**
   * Checks a policy against the rules that logins and encryption share. Each of them refuses a little more.
   * With no schema any name is allowed, as for an `Authority` that has none.
   *
   * @example
   * const parsed = await Policy.parse("born <= today - 18 years", { born: "date" });
   * @throws `POLICY_SYNTAX` or `POLICY_INVALID` for a bad policy, `INVALID_ARGUMENT` for a bad schema or circuit,
   * and `LIMIT_EXCEEDED`.
   */
  static async parse<const S extends Schema = Schema>(
    text: string,
    schema?: S,
    options?: ParseOptions,
  ): Promise<Policy<S>> {
    if (typeof text !== "string") throw invalidArgument("A policy must be a string");
    const { circuits } = checkOptions(options, "Policy.parse", ["circuits"]);
    const parsing = here.call(POLICY.parse, { text, schema, circuits });
    const copied = { ...circuits };
    return new Policy({ ...(await parsing), circuits: copied });
  }

  /**
   * Whether a holder with these values, or with just these flags, meets the policy.
   *
   * @example
   * await parsed.evaluate({ born: "1990-04-01" }); // true
   * @throws `INVALID_ARGUMENT` for values that could not be issued under the schema.
   */
  async evaluate(values: Values<S> | readonly FlagName<S>[], options?: EvaluateOptions): Promise<boolean> {
    return here.call(POLICY.evaluate, this.#trial("evaluate", values, options));
  }

  /**
   * Which conditions a holder with these values meets, and which stand in its way.
   *
   * @example
   * const { satisfied, missing } = await parsed.explain({ born: "2200-01-01" });
   * // false, ["born <= today - 18 years"]
   * @throws `INVALID_ARGUMENT` for values that could not be issued under the schema.
   */
  async explain(values: Values<S> | readonly FlagName<S>[], options?: EvaluateOptions): Promise<Explanation> {
    return here.call(POLICY.explain, this.#trial("explain", values, options));
  }

  /**
   * The canonical text, which parses back to the same policy.
   *
   * @example
   * String(await Policy.parse("a&&!b")); // "a and not b"
   */
  toString(): string {
    return this.#source.text;
  }

  /**
   * The canonical text.
   *
   * @example
   * JSON.stringify({ policy: await Policy.parse("a||b") }); // '{"policy":"a or b"}'
   */
  toJSON(): string {
    return this.#source.text;
  }

  #trial(subject: string, values: unknown, options: EvaluateOptions | undefined): Trial {
    const { now = new Date() } = checkOptions(options, subject, ["now"]);
    return { ...this.#source, values: valuesArgument(values, this.#source.schema), now };
  }
}
