import type { CurveName } from "../engine/modules.js";
import { DECODED_G1, DECODED_G2 } from "../engine/operations/hazmat.js";
import type { CallSync } from "../engine/runner.js";
import { checkBytes, checkList, hashInput } from "./arguments.js";
import { defineElements, type Elements } from "./elements.js";
import { createGroup, split } from "./groups.js";
import type { Scalar, Scalars } from "./scalars.js";

/**
 * A point that stays decoded. It is known to be in its group, so using it costs no decompression and no check. It
 * never changes, and there is nothing to free. A point of another group or curve is `INVALID_ARGUMENT`.
 *
 * @example
 * const p: Point<"G1"> = curve.G1.generator.mul(5n);
 * p.sub(p).equals(curve.G1.identity); // true
 */
export interface Point<Name extends "G1" | "G2"> {
  readonly curve: CurveName;
  readonly group: Name;
  add(other: Point<Name>): Point<Name>;
  sub(other: Point<Name>): Point<Name>;
  neg(): Point<Name>;
  mul(scalar: Scalar | bigint): Point<Name>;
  equals(other: Point<Name>): boolean;
  /** The compressed point, as `g1Mul` and the like take it. */
  toBytes(): Uint8Array;
}

/**
 * G1 or G2, on points that stay decoded. What takes a list works on four points at a time, and throws
 * `LIMIT_EXCEEDED` for over 262,144.
 *
 * @example
 * const { G1, Zr } = curve;
 * const commitment = G1.combine([G1.generator, G1.hash("h", "my-scheme-v1")], [42n, Zr.random()]);
 */
export interface PointGroup<Name extends "G1" | "G2"> {
  /** The standard generator. */
  readonly generator: Point<Name>;
  readonly identity: Point<Name>;
  /** @throws `MALFORMED` for anything but a compressed point of this group. The identity is one. */
  fromBytes(bytes: Uint8Array): Point<Name>;
  /** `fromBytes` of each. */
  fromBytesMany(list: readonly Uint8Array[]): Point<Name>[];
  /** `toBytes` of each, with one inversion for all. */
  toBytesMany(points: readonly Point<Name>[]): Uint8Array[];
  /**
   * As `hashToG1` or `hashToG2`. A string is UTF-8.
   * @throws `INVALID_ARGUMENT` for an empty `dst`, and `LIMIT_EXCEEDED`.
   */
  hash(message: Uint8Array | string, dst: Uint8Array | string): Point<Name>;
  /** `hash` of each message. */
  hashMany(messages: readonly (Uint8Array | string)[], dst: Uint8Array | string): Point<Name>[];
  /** Σ Pᵢ. */
  sum(points: readonly Point<Name>[]): Point<Name>;
  /** kᵢ·Pᵢ for each i. */
  mulMany(points: readonly Point<Name>[], scalars: readonly (Scalar | bigint)[]): Point<Name>[];
  /** Σ kᵢ·Pᵢ. */
  combine(points: readonly Point<Name>[], scalars: readonly (Scalar | bigint)[]): Point<Name>;
}

/** The group as a caller sees it, and its elements as the pairing needs them. */
export function createPointGroup<Name extends "G1" | "G2">(
  call: CallSync,
  { curve, group }: Pick<Point<Name>, "curve" | "group">,
  scalars: Scalars,
): [PointGroup<Name>, Elements<Point<Name>>] {
  const operations = group === "G1" ? DECODED_G1 : DECODED_G2;
  const values = createGroup(call, operations, scalars);
  const identity = values.sum([]);

  const advice = `${group}.fromBytes makes one from bytes`;
  const elements: Elements<Point<Name>> = defineElements<Point<Name>>({ curve, group }, advice, {
    add: (own, other) => wrap(values.sum([own, unwrap(other)])),
    sub: (own, other) => wrap(call(operations.sub, { a: own, b: unwrap(other) })),
    neg: (own) => wrap(call(operations.sub, { a: identity, b: own })),
    mul: (own, scalar) => wrap(values.mul(own, scalar)),
    equals: (own, other) => call(operations.equals, { a: own, b: unwrap(other) }),
    toBytes: (own) => call(operations.encode, { points: [own] }),
  });
  const { wrap, unwrap } = elements;
  const unwrapAll = (points: readonly unknown[]): Uint8Array[] => checkList(points, "points", unwrap);
  const factors = (list: readonly (Scalar | bigint)[]) => checkList(list, "scalars", (scalar) => scalar);

  const pointGroup: PointGroup<Name> = {
    generator: wrap(values.generator),
    identity: wrap(identity),
    fromBytes: (bytes) => wrap(call(operations.decode, { points: [checkBytes(bytes)] })),
    fromBytesMany(list) {
      const points = checkList(list, "points", checkBytes);
      return split(call(operations.decode, { points }), points.length).map(wrap);
    },
    toBytesMany(list) {
      const points = unwrapAll(list);
      return split(call(operations.encode, { points }), points.length);
    },
    hash: (message, dst) => wrap(call(operations.hash, hashInput([message], dst))),
    hashMany(list, dst) {
      const { messages, domain } = hashInput(list, dst);
      return values.hashMany(messages, domain).map(wrap);
    },
    sum: (points) => wrap(values.sum(unwrapAll(points))),
    mulMany: (points, list) => values.mulMany(unwrapAll(points), factors(list)).map(wrap),
    combine: (points, list) => wrap(values.combine(unwrapAll(points), factors(list))),
  };
  return [pointGroup, elements];
}
