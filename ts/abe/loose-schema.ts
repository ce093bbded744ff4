/** Loose forms of the types in ts/policy, to be replaced by them. */

export type Schema = Readonly<Record<string, unknown>>;
export type FieldName<S extends Schema> = keyof S & string;
export type Values<S extends Schema> = { readonly [Name in keyof S]?: unknown };
