/** The types of schemas and of the values that fit them. */

/** A field type that needs no settings, and so may be written as a string. */
type PlainType = "flag" | "text" | "date" | "time" | "location";

/**
 * What one field holds. An `optional` field may be left without a value.
 *
 * @example
 * const clearance: FieldType = { type: "uint", bits: 4, optional: true };
 */
export type FieldType =
  | PlainType
  | { readonly type: PlainType; readonly optional?: boolean }
  | { readonly type: "uint" | "int"; readonly bits: number; readonly optional?: boolean }
  | { readonly type: "enum" | "set"; readonly values: readonly string[]; readonly optional?: boolean };

/**
 * The fields that an issuer or an authority vouches for.
 *
 * @example
 * const schema = { born: "date", country: { type: "enum", values: ["DE", "FR"] } } as const satisfies Schema;
 */
export type Schema = { readonly [name: string]: FieldType };

/**
 * A place on the Earth, in degrees.
 *
 * @example
 * const berlin: Coordinates = { lat: 52.52, lon: 13.405 };
 */
export interface Coordinates {
  readonly lat: number;
  readonly lon: number;
}

/**
 * A value of any field type.
 *
 * @example
 * const roles: Value = ["admin", "audit"];
 */
export type Value = boolean | number | bigint | string | Date | readonly string[] | Coordinates;

type TypeName<F> = F extends { readonly type: infer Name } ? Name : F;
type Choice<F> = F extends { readonly values: readonly (infer Name)[] } ? Name : never;

interface ValueByType<F> {
  flag: boolean;
  uint: number | bigint;
  int: number | bigint;
  enum: Choice<F>;
  set: readonly Choice<F>[];
  text: string;
  date: string;
  time: string | Date;
  location: Coordinates;
}

type ValueOf<F> = ValueByType<F>[TypeName<F> & keyof ValueByType<F>];

type MayBeLeftOut = "flag" | { readonly type: "flag" | "set" } | { readonly optional: true };

/**
 * The values of a holder. For a schema written as a constant, a wrong field or enum value does not compile.
 *
 * @example
 * const values: Values<typeof schema> = { born: "1990-04-01", country: "DE" };
 */
export type Values<S extends Schema = Schema> = string extends keyof S
  ? { readonly [name: string]: Value | null | undefined }
  : { readonly [Name in keyof S as S[Name] extends MayBeLeftOut ? never : Name]: ValueOf<S[Name]> } & {
      readonly [Name in keyof S as S[Name] extends MayBeLeftOut ? Name : never]?: ValueOf<S[Name]> | null | undefined;
    };

/**
 * The name of one of a schema's fields.
 *
 * @example
 * const kept: FieldName<typeof schema>[] = ["country"];
 */
export type FieldName<S extends Schema = Schema> = keyof S & string;

/**
 * The name of one of a schema's flags.
 *
 * @example
 * const flags: FlagName<{ nurse: "flag"; born: "date" }>[] = ["nurse"];
 */
export type FlagName<S extends Schema = Schema> = string extends keyof S
  ? string
  : { [Name in keyof S]: TypeName<S[Name]> extends "flag" ? Name : never }[keyof S] & string;

/**
 * The text of Bristol Fashion circuits, by the names that a login policy calls them.
 *
 * @example
 * const circuits: Circuits = { aes_128: await readFile("aes_128.txt", "utf8") };
 */
export type Circuits = { readonly [name: string]: string };

/**
 * One test of a policy, with any `not` above it moved onto it.
 *
 * @example
 * const condition: Condition = { text: "clearance >= 3", holds: false, absent: false };
 */
export interface Condition {
  text: string;
  holds: boolean;
  /** It fails because a field that it reads has no value. */
  absent: boolean;
}

/**
 * A verdict and its reasons.
 *
 * @example
 * const { satisfied, missing }: Explanation = await parsed.explain({ nurse: true });
 */
export interface Explanation {
  satisfied: boolean;
  /** Every condition, in the order written. */
  conditions: Condition[];
  /** The conditions that stand in the way: those that fail, outside any part that is already met. */
  missing: string[];
}
