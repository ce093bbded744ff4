import { now } from "../engine/clock.js";
import { SHARING } from "../engine/operations/hazmat.js";
import type { CallSync } from "../engine/runner.js";
import type { FlagName, Schema, Values } from "../policy/types.js";
import { valuesArgument } from "../policy/values.js";
import type { Scalar, Scalars } from "./scalars.js";

/**
 * One row of a policy, with its share of a secret.
 *
 * @example
 * const [{ attribute, share }]: ShareRow[] = curve.sharing.share(secret, "doctor or nurse").rows;
 */
export interface ShareRow {
  /** ρ(j): the label of the attribute that a key needs for this row. */
  attribute: string;
  /** How many earlier rows have the same attribute, for schemes that need fresh randomness for each use of one. */
  occurrence: number;
  /** λⱼ. */
  share: Scalar;
}

/**
 * A row that helps to recombine a secret, with its weight.
 *
 * @example
 * const [{ row, coefficient }]: WeightedRow[] = curve.sharing.coefficients("doctor or nurse", ["nurse"]);
 */
export interface WeightedRow {
  /** j: an index into the rows that `share` gave. */
  row: number;
  /** ρ(j). */
  attribute: string;
  /** ωⱼ. It is 1 for a row that is under no `k of`. */
  coefficient: Scalar;
}

/**
 * Linear secret sharing over a policy, as `abke/abe` does it. Give all three methods the same schema, or none. Each
 * throws `INVALID_ARGUMENT` for a bad schema, and `LIMIT_EXCEEDED`.
 *
 * @example
 * const { policy, rows } = curve.sharing.share(secret, "2 of (doctor, on_duty, level >= 3)");
 * const weighted = curve.sharing.coefficients(policy, curve.sharing.attributes({ doctor: true, level: 4 }));
 * weighted.reduce((sum, { row, coefficient }) => sum.add(coefficient.mul(rows[row].share)), curve.Zr.from(0n)); // secret
 */
export interface Sharing {
  /**
   * The labels of the attributes that a key holds for these values, or for just these flags. A number has one for
   * each bit.
   * @throws `INVALID_ARGUMENT` for values that could not be issued under the schema.
   */
  attributes<const S extends Schema = Schema>(values: Values<S> | readonly FlagName<S>[], schema?: S): string[];
  /**
   * Fresh shares of `secret`, and the policy's canonical text, in which `today` and `now` have become dates and times.
   * @throws `POLICY_SYNTAX`, and `POLICY_INVALID` for a policy that encryption refuses.
   */
  share(secret: Scalar | bigint, policy: string, schema?: Schema): { policy: string; rows: ShareRow[] };
  /**
   * The fewest rows that these attributes hold and that meet the policy, so that Σ ωⱼ·λⱼ is the secret.
   * @throws `NOT_SATISFIED`, whose `missing` has the policy's other attributes; `POLICY_SYNTAX`; and `POLICY_INVALID`,
   * also for `today` or `now`: give the text that `share` returned.
   */
  coefficients(policy: string, attributes: readonly string[], schema?: Schema): WeightedRow[];
}

export function createSharing(call: CallSync, { wrap, unwrap }: Scalars): Sharing {
  return {
    attributes: (values, schema) => call(SHARING.attributes, { values: valuesArgument(values, schema), schema }),
    share(secret, text, schema) {
      const { policy, rows } = call(SHARING.share, { secret: unwrap(secret), policy: text, schema, now: now() });
      return { policy, rows: rows.map((row) => ({ ...row, share: wrap(row.share) })) };
    },
    coefficients(policy, attributes, schema) {
      const rows = call(SHARING.coefficients, { policy, attributes, schema });
      return rows.map((row) => ({ ...row, coefficient: wrap(row.coefficient) }));
    },
  };
}
