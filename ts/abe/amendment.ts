/** The types of `authority.amend`. */

import type { Schema } from "../policy/index.js";

/**
 * What `authority.amend` changes. What is left out stays as it is.
 *
 * @example
 * await authority.amend({ add: { dept: { type: "enum", values: ["oncology"] } }, require: "staff not in (17, 230)" });
 */
export interface Amendment<Added extends Schema = Schema> {
  /** New fields, and the new values of enums and sets. List only what is new. */
  add?: Added | undefined;
  /** The clause that is ANDed into every new file's policy. It replaces the old one, and `null` removes that. */
  require?: string | null | undefined;
  /** The next number by default. After restoring a backup, give one above every revision that was published. */
  revision?: number | undefined;
}

type Extended<Field, Addition> = [Field, Addition] extends [
  { readonly values: readonly (infer Old)[] },
  { readonly values: readonly (infer New)[] },
]
  ? Omit<Field, "values"> & { readonly values: readonly (Old | New)[] }
  : Field;

/**
 * A schema with the additions of an amendment.
 *
 * @example
 * const next = await Authority.from<Amended<typeof schema, { legal: "flag" }>>(stored);
 */
export type Amended<S extends Schema, Added extends Schema> = string extends keyof S | keyof Added
  ? Schema
  : {
      readonly [Name in keyof S | keyof Added]: Extract<
        Name extends keyof S
          ? Name extends keyof Added
            ? Extended<S[Name], Added[Name]>
            : S[Name]
          : Added[Name & keyof Added],
        Schema[string]
      >;
    };
