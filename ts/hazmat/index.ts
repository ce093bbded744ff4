/**
 * `abke/hazmat`: the building blocks of the protocols, for researchers and benchmarks. They run the same code as
 * logins and encryption do, but nothing here stops an insecure use.
 */

import { hazmatModules } from "../engine/generated/families.js";
import { type CurveName, curveOption } from "../engine/modules.js";
import { ELH, IBE } from "../engine/operations/hazmat.js";
import { refuseOptions } from "../engine/options.js";
import { loadSync } from "../engine/runner.js";
import { takingNoOptions } from "./arguments.js";
import { type Ase, createAse } from "./ase.js";
import { createGarbling, type Garbling } from "./garbling.js";
import { createGroups, type Groups } from "./groups.js";
import { createSignatures, type Signatures } from "./signatures.js";

export { AbkeError, type ErrorCode } from "../engine/errors.js";
export type { CurveName } from "../engine/modules.js";
export type { Ase } from "./ase.js";
export type { GarbledCircuit, Garbling, Predicate } from "./garbling.js";
export type { Groups, Pair } from "./groups.js";
export type { SignatureClaim, Signatures } from "./signatures.js";
export type { KeyPair, LabelPair } from "./types.js";

/**
 * One curve's building blocks. Every method is synchronous, and throws `MALFORMED` for an invalid point or key and
 * `INVALID_ARGUMENT` for any other bad argument.
 *
 * @example
 * const curve: Curve = await loadCurve("bn254");
 */
export interface Curve extends Groups {
  readonly name: CurveName;
  /** BLS* signatures. */
  readonly signatures: Signatures;
  /** Attribute-selective encryption from linearly homomorphic signatures. */
  readonly elh: Ase;
  /** Attribute-selective encryption from Boneh–Franklin identity-based encryption. */
  readonly ibe: Ase;
  /** Privacy-free half gates. */
  readonly garbling: Garbling;
}

const loaded = /* @__PURE__ */ new Map<CurveName, Curve>();

/**
 * Loads a curve.
 *
 * @example
 * const curve = await loadCurve("bls12-381");
 * const k = curve.randomScalar();
 * curve.pairingCheck([
 *   [curve.g1Mul(curve.g1, k), curve.g2],
 *   [curve.g1Mul(curve.g1, -1n), curve.g2Mul(curve.g2, k)],
 * ]); // true
 *
 * @throws `INVALID_ARGUMENT` for an unknown name, or `UNSUPPORTED_PLATFORM`.
 */
export async function loadCurve(curveName: CurveName = "bls12-381"): Promise<Curve> {
  refuseOptions(arguments[1], "loadCurve");
  const name = curveOption(curveName);
  const known = loaded.get(name);
  if (known) return known;

  const call = await loadSync(hazmatModules({ curve: name }));
  const curve: Curve = Object.freeze({
    name,
    ...takingNoOptions(createGroups(call)),
    signatures: takingNoOptions(createSignatures(call)),
    elh: takingNoOptions(createAse(call, ELH)),
    ibe: takingNoOptions(createAse(call, IBE)),
    garbling: takingNoOptions(createGarbling(call)),
  });
  loaded.set(name, curve);
  return curve;
}
