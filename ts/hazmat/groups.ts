import { G1, G2, GT, SCALARS } from "../engine/operations/hazmat.js";
import type { CallSync } from "../engine/runner.js";
import { checkArray, checkDomainTag, checkPair } from "./arguments.js";
import type { Scalar, Scalars } from "./scalars.js";

/**
 * A point of G1 and a point of G2.
 *
 * @example
 * const generators: Pair = [curve.g1, curve.g2];
 */
export type Pair = readonly [Uint8Array, Uint8Array];

/**
 * The groups and the pairing. Points are compressed, as in ZCash on BLS12-381 and gnark on the others. Each is checked
 * for its group when it is read, and the identity is allowed. Scalars are taken modulo the order.
 *
 * @example
 * const gt = curve.pairing(curve.g1Mul(curve.g1, 5n), curve.g2);
 */
export interface Groups {
  /** The prime order of all three groups. */
  readonly order: bigint;
  /** The standard generator of G1. */
  readonly g1: Uint8Array;
  /** The standard generator of G2. */
  readonly g2: Uint8Array;
  /** A nonzero scalar from the platform's generator. */
  randomScalar(): bigint;

  /** The sum of the points. */
  g1Sum(points: readonly Uint8Array[]): Uint8Array;
  /** k·P. */
  g1Mul(point: Uint8Array, scalar: Scalar | bigint): Uint8Array;
  /** kᵢ·Pᵢ for each i, four at a time. */
  g1MulMany(points: readonly Uint8Array[], scalars: readonly (Scalar | bigint)[]): Uint8Array[];
  /** Σ kᵢ·Pᵢ. */
  g1Combine(points: readonly Uint8Array[], scalars: readonly (Scalar | bigint)[]): Uint8Array;
  /** RFC 9380's `hash_to_curve` with SHA-256: the SSWU map on BLS12-381, and SvdW on the others. `dst` may not be empty. */
  hashToG1(message: Uint8Array, dst: Uint8Array): Uint8Array;
  /** `hashToG1` of each message, four at a time. */
  hashToG1Many(messages: readonly Uint8Array[], dst: Uint8Array): Uint8Array[];

  /** As `g1Sum`. */
  g2Sum(points: readonly Uint8Array[]): Uint8Array;
  /** As `g1Mul`. */
  g2Mul(point: Uint8Array, scalar: Scalar | bigint): Uint8Array;
  /** As `g1MulMany`. */
  g2MulMany(points: readonly Uint8Array[], scalars: readonly (Scalar | bigint)[]): Uint8Array[];
  /** As `g1Combine`. */
  g2Combine(points: readonly Uint8Array[], scalars: readonly (Scalar | bigint)[]): Uint8Array;
  /** As `hashToG1`. */
  hashToG2(message: Uint8Array, dst: Uint8Array): Uint8Array;
  /** As `hashToG1Many`. */
  hashToG2Many(messages: readonly Uint8Array[], dst: Uint8Array): Uint8Array[];

  /** e(P, Q), torus-compressed, with 1 as all zeros. */
  pairing(p: Uint8Array, q: Uint8Array): Uint8Array;
  /** ∏ e(Pᵢ, Qᵢ). The last 256 points of G2 stay prepared, so pairing one again is faster. */
  pairingProduct(pairs: readonly Pair[]): Uint8Array;
  /** Whether ∏ e(Pᵢ, Qᵢ) is 1. */
  pairingCheck(pairs: readonly Pair[]): boolean;
  /** a·b in GT. */
  gtMul(a: Uint8Array, b: Uint8Array): Uint8Array;
  /** a/b in GT. */
  gtDiv(a: Uint8Array, b: Uint8Array): Uint8Array;
  /** A power in GT. */
  gtPow(base: Uint8Array, exponent: Scalar | bigint): Uint8Array;
}

function toColumns(pairs: readonly Pair[]): { g1: Points; g2: Points } {
  const checked = checkArray(pairs, "pairs").map(checkPair);
  return { g1: checked.map(([p]) => p), g2: checked.map(([, q]) => q) };
}

/** Cuts joined points apart. */
export function split(joined: Uint8Array, count: number): Uint8Array[] {
  const size = joined.length / count;
  return Array.from({ length: count }, (_, index) => joined.slice(index * size, (index + 1) * size));
}

type Points = readonly Uint8Array[];

interface Group {
  generator: Uint8Array;
  sum(points: Points): Uint8Array;
  mul(point: Uint8Array, scalar: Scalar | bigint): Uint8Array;
  mulMany(points: Points, scalars: readonly (Scalar | bigint)[]): Uint8Array[];
  combine(points: Points, scalars: readonly (Scalar | bigint)[]): Uint8Array;
  hash(message: Uint8Array, domain: Uint8Array): Uint8Array;
  hashMany(messages: Points, domain: Uint8Array): Uint8Array[];
}

/** A group's operations, on points in the form that `group` takes. */
export function createGroup(call: CallSync, group: typeof G1, { unwrap }: Scalars): Group {
  const generator = call(group.generator, {});
  const each = (joined: Uint8Array): Uint8Array[] => split(joined, joined.length / generator.length);
  const terms = (points: Points, scalars: readonly (Scalar | bigint)[]): { points: Points; scalars: Points } => ({
    points,
    // Not `map`, which the caller's list could replace with one that keeps `unwrap`.
    scalars: Array.from(checkArray(scalars, "scalars"), unwrap),
  });
  return {
    generator,
    sum: (points) => call(group.sum, { points }),
    mul: (point, scalar) => call(group.mul, terms([point], [scalar])),
    mulMany: (points, scalars) => each(call(group.mul, terms(points, scalars))),
    combine: (points, scalars) => call(group.combine, terms(points, scalars)),
    hash: (message, domain) => call(group.hash, { messages: [message], domain: checkDomainTag(domain) }),
    hashMany: (messages, domain) => each(call(group.hash, { messages, domain: checkDomainTag(domain) })),
  };
}

export function createGroups(call: CallSync, scalars: Scalars): Groups {
  const [g1, g2] = [createGroup(call, G1, scalars), createGroup(call, G2, scalars)];
  return {
    order: scalars.order,
    randomScalar: () => scalars.wrap(call(SCALARS.random, {})).toBigInt(),
    g1: g1.generator,
    g1Sum: g1.sum,
    g1Mul: g1.mul,
    g1MulMany: g1.mulMany,
    g1Combine: g1.combine,
    hashToG1: g1.hash,
    hashToG1Many: g1.hashMany,
    g2: g2.generator,
    g2Sum: g2.sum,
    g2Mul: g2.mul,
    g2MulMany: g2.mulMany,
    g2Combine: g2.combine,
    hashToG2: g2.hash,
    hashToG2Many: g2.hashMany,
    pairing: (p, q) => call(GT.pairing, toColumns([[p, q]])),
    pairingProduct: (pairs) => call(GT.pairing, toColumns(pairs)),
    pairingCheck: (pairs) => call(GT.isOne, toColumns(pairs)),
    gtMul: (a, b) => call(GT.mul, { a, b }),
    gtDiv: (a, b) => call(GT.div, { a, b }),
    gtPow: (base, exponent) => call(GT.pow, { base, exponent: scalars.unwrap(exponent) }),
  };
}
