/**
 * `abke/hazmat`: the building blocks of the protocols, for researchers and benchmarks. They run the same code as
 * logins and encryption do, but nothing here stops an insecure use.
 */

import { hazmatModules } from "../engine/generated/families.js";
import { loadOnce } from "../engine/load-once.js";
import { type CurveName, curveOption } from "../engine/modules.js";
import { ELH, IBE } from "../engine/operations/hazmat.js";
import { refuseOptions } from "../engine/options.js";
import { loadSync } from "../engine/runner.js";
import { takingNoOptions, takingNothingMore } from "./arguments.js";
import { type Ase, createAse } from "./ase.js";
import { createGarbling, type Garbling } from "./garbling.js";
import { createGroups, type Groups } from "./groups.js";
import { createPointGroup, type PointGroup } from "./points.js";
import { createScalarField, defineScalars, type ScalarField } from "./scalars.js";
import { createSharing, type Sharing } from "./sharing.js";
import { createSignatures, type Signatures } from "./signatures.js";
import { createTargetGroup, type TargetGroup } from "./target.js";

export { AbkeError, type ErrorCode } from "../engine/errors.js";
export type { CurveName } from "../engine/modules.js";
export type { Ase } from "./ase.js";
export type { GarbledCircuit, Garbling, Predicate } from "./garbling.js";
export type { Groups, Pair } from "./groups.js";
export type { Point, PointGroup } from "./points.js";
export type { Scalar, ScalarField } from "./scalars.js";
export type { ShareRow, Sharing, WeightedRow } from "./sharing.js";
export type { SignatureClaim, Signatures } from "./signatures.js";
export type { TargetElement, TargetGroup } from "./target.js";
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
  /** Scalars. */
  readonly Zr: ScalarField;
  /** G1, on points that stay decoded. */
  readonly G1: PointGroup<"G1">;
  /** G2, on points that stay decoded. */
  readonly G2: PointGroup<"G2">;
  /** GT and the pairing, on elements that stay decoded. */
  readonly GT: TargetGroup;
  /** Sharing a secret over a policy. */
  readonly sharing: Sharing;
  /** BLS* signatures. */
  readonly signatures: Signatures;
  /** Attribute-selective encryption from linearly homomorphic signatures. */
  readonly elh: Ase;
  /** Attribute-selective encryption from Boneh–Franklin identity-based encryption. */
  readonly ibe: Ase;
  /** Privacy-free half gates. */
  readonly garbling: Garbling;
}

const loaded = /* @__PURE__ */ new Map<CurveName, Promise<Curve>>();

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
  // Calls that overlap must share one curve, or each would refuse the other's elements.
  return loadOnce(loaded, name, createCurve);
}

async function createCurve(name: CurveName): Promise<Curve> {
  const call = await loadSync(hazmatModules({ curve: name }));
  const scalars = defineScalars(call, name);
  const [G1, g1] = createPointGroup(call, { curve: name, group: "G1" }, scalars);
  const [G2, g2] = createPointGroup(call, { curve: name, group: "G2" }, scalars);
  return Object.freeze({
    name,
    ...takingNoOptions(createGroups(call, scalars)),
    Zr: takingNothingMore(createScalarField(call, scalars)),
    G1: takingNothingMore(G1),
    G2: takingNothingMore(G2),
    GT: takingNothingMore(createTargetGroup(call, name, { scalars, g1, g2 })),
    sharing: takingNothingMore(createSharing(call, scalars)),
    signatures: takingNoOptions(createSignatures(call)),
    elh: takingNoOptions(createAse(call, ELH)),
    ibe: takingNoOptions(createAse(call, IBE)),
    garbling: takingNoOptions(createGarbling(call)),
  });
}
