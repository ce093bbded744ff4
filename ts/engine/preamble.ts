/** The first bytes of every stored object, which say which module can read the rest: see docs/formats.md. */

import { AbkeError } from "./errors.js";
import { CURVES, KINDS, SCHEMES } from "./generated/registry.js";
import type { CurveName, SchemeName } from "./modules.js";

export const PREAMBLE_BYTES = 9;

export type Kind = keyof typeof KINDS;

export interface Preamble {
  kind: Kind;
  curve: CurveName;
  scheme: SchemeName;
}

export function hasMagic(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, 4)) === "abke";
}

/** Reads the preamble of an object of one of the `expected` kinds, or of any kind if none is given. */
export function readPreamble(bytes: Uint8Array, ...expected: Kind[]): Preamble {
  const malformed = (found: string): AbkeError =>
    new AbkeError("MALFORMED", `Expected ${expected[0] ?? "an abke file"}, but got ${found}`);

  /** No release gives out the number 0, so it is damage. Any other that is not known here may be a newer release's. */
  function lookUp<Name extends string>(table: Record<Name, { id: number }>, what: string, id: number): Name {
    const name = (Object.keys(table) as Name[]).find((each) => table[each].id === id);
    if (name) return name;
    throw id ? tooNew(`This release does not know ${what} ${id}`) : malformed("a damaged one");
  }

  if (!hasMagic(bytes)) throw malformed(bytes.length ? "data that abke did not write" : "no data");
  const [version = 0, kindId = 0, curveId = 0, schemeId = 0] = bytes.subarray(4, 8);
  if (!version) throw malformed("a damaged one");
  const kind = lookUp(KINDS, "kind", kindId);
  if (version > KINDS[kind].version) throw tooNew(`Format version ${version} is newer than this release reads`);
  if (bytes.length < PREAMBLE_BYTES) throw malformed("a damaged one");
  if (expected.length && !expected.includes(kind)) throw malformed(kind);
  return { kind, curve: lookUp(CURVES, "curve", curveId), scheme: lookUp(SCHEMES, "scheme", schemeId) };
}

function tooNew(cause: string): AbkeError {
  return new AbkeError("UNSUPPORTED_VERSION", `${cause}. Upgrade abke, unless the data is damaged`);
}
