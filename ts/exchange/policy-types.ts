export type Schema = Readonly<Record<string, string | { readonly type: string }>>;
export type FieldName<S extends Schema> = keyof S & string;
export type Values<S extends Schema> = { readonly [Name in keyof S]?: unknown };
export type Circuits = Readonly<Record<string, string>>;
