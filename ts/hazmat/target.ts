import type { CurveName } from "../engine/modules.js";
import { DECODED_GT } from "../engine/operations/hazmat.js";
import type { CallSync } from "../engine/runner.js";
import { checkBytes, checkList, checkPair } from "./arguments.js";
import { defineElements, type Elements } from "./elements.js";
import type { Point } from "./points.js";
import type { Scalar, Scalars } from "./scalars.js";

/**
 * An element of GT that stays decoded, as a {@link Point} does. One of another curve is `INVALID_ARGUMENT`.
 *
 * @example
 * const base: TargetElement = curve.GT.pairing(curve.G1.generator, curve.G2.generator);
 * base.pow(3n).div(base).equals(base.mul(base)); // true
 */
export interface TargetElement {
  readonly curve: CurveName;
  readonly group: "GT";
  mul(other: TargetElement): TargetElement;
  div(other: TargetElement): TargetElement;
  invert(): TargetElement;
  pow(exponent: Scalar | bigint): TargetElement;
  equals(other: TargetElement): boolean;
  /** The torus-compressed form, as `gtMul` and the like take it. */
  toBytes(): Uint8Array;
}

/**
 * GT and the pairing, on elements that stay decoded.
 *
 * @example
 * const { G1, G2, GT } = curve;
 * GT.pairingProduct([[G1.generator, G2.generator], [G1.generator.neg(), G2.generator]]).equals(GT.one); // true
 */
export interface TargetGroup {
  readonly one: TargetElement;
  /** @throws `MALFORMED` for anything but the compressed form of an element of GT. */
  fromBytes(bytes: Uint8Array): TargetElement;
  /** e(P, Q). The last 256 points of G2 stay prepared, so pairing the same object again is faster. */
  pairing(p: Point<"G1">, q: Point<"G2">): TargetElement;
  /**
   * ∏ e(Pᵢ, Qᵢ), for much less than its pairings cost one by one.
   * @throws `LIMIT_EXCEEDED` for over 262,144 pairs.
   */
  pairingProduct(pairs: readonly (readonly [Point<"G1">, Point<"G2">])[]): TargetElement;
}

export function createTargetGroup(
  call: CallSync,
  curve: CurveName,
  { scalars, g1, g2 }: { scalars: Scalars; g1: Elements<Point<"G1">>; g2: Elements<Point<"G2">> },
): TargetGroup {
  const one = call(DECODED_GT.pairing, { g1: [], g2: [] });
  const advice = "GT.fromBytes makes one from bytes";
  const elements: Elements<TargetElement> = defineElements<TargetElement>({ curve, group: "GT" }, advice, {
    mul: (own, other) => wrap(call(DECODED_GT.mul, { a: own, b: unwrap(other) })),
    div: (own, other) => wrap(call(DECODED_GT.div, { a: own, b: unwrap(other) })),
    invert: (own) => wrap(call(DECODED_GT.div, { a: one, b: own })),
    pow: (own, exponent) => wrap(call(DECODED_GT.pow, { base: own, exponent: scalars.unwrap(exponent) })),
    equals: (own, other) => call(DECODED_GT.equals, { a: own, b: unwrap(other) }),
    toBytes: (own) => call(DECODED_GT.encode, { a: own }),
  });
  const { wrap, unwrap } = elements;

  const pairingProduct: TargetGroup["pairingProduct"] = (list) => {
    const pairs = checkList(list, "pairs", checkPair);
    const columns = { g1: pairs.map(([p]) => g1.unwrap(p)), g2: pairs.map(([, q]) => g2.unwrap(q)) };
    return wrap(call(DECODED_GT.pairing, columns));
  };
  return {
    one: wrap(one),
    fromBytes: (bytes) => wrap(call(DECODED_GT.decode, { a: checkBytes(bytes) })),
    pairing: (p, q) => pairingProduct([[p, q]]),
    pairingProduct,
  };
}
