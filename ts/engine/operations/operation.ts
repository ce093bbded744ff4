/** What the tables in this folder are made of. `rust/wasm/src` implements each row under the same name. */

import type { ModuleFamily } from "../modules.js";

/**
 * One thing that WebAssembly does. Every field of `Input` is required, even where it may be `undefined`, so that a
 * misspelt one fails the build.
 */
export interface Operation<Input, Output> {
  /** `area.verb`. */
  readonly name: string;
  readonly modules: ModuleFamily;
  /** Never set: it only carries the types. */
  readonly signature?: (input: Input) => Output;
}

export type NoInput = Record<string, never>;

type Row<Input, Output> = Omit<Operation<Input, Output>, "name">;
type Table<Rows> = { readonly [Verb in keyof Rows]: Rows[Verb] & { readonly name: string } };

export function servedBy<Input, Output>(modules: ModuleFamily): Row<Input, Output> {
  return { modules };
}

/** Names each row after its area and its key. */
export function table<Rows extends Record<string, object>>(area: string, rows: Rows): Table<Rows> {
  const named = Object.entries(rows).map(([verb, row]) => [verb, { ...row, name: `${area}.${verb}` }]);
  return Object.fromEntries(named);
}
