import { toHex } from "../engine/bytes.js";
import type { CurveName } from "../engine/modules.js";
import { SCALARS } from "../engine/operations/hazmat.js";
import type { CallSync } from "../engine/runner.js";
import { checkBigInt, checkBytes, hashInput } from "./arguments.js";
import { defineElements, type Elements } from "./elements.js";

/**
 * An integer modulo the order. Its arithmetic runs in WebAssembly with no branch on its value, which that of a
 * `bigint` does not. Wherever a scalar is taken, a `bigint` is too, modulo the order.
 *
 * @example
 * const k: Scalar = curve.Zr.random();
 * k.mul(k.invert()).equals(1n); // true
 */
export interface Scalar {
  readonly curve: CurveName;
  readonly group: "Zr";
  add(other: Scalar | bigint): Scalar;
  sub(other: Scalar | bigint): Scalar;
  mul(other: Scalar | bigint): Scalar;
  /** @throws `INVALID_ARGUMENT` if `other` is 0. */
  div(other: Scalar | bigint): Scalar;
  neg(): Scalar;
  /** @throws `INVALID_ARGUMENT` if this is 0. */
  invert(): Scalar;
  equals(other: Scalar | bigint): boolean;
  /** From 0 to the order less 1. Its time depends on the value. */
  toBigInt(): bigint;
  /** Big-endian, in the fewest bytes that hold the order. */
  toBytes(): Uint8Array;
}

/**
 * Makes scalars.
 *
 * @example
 * const challenge = curve.Zr.hash(transcript, "my-proof-v1");
 */
export interface ScalarField {
  /** A nonzero scalar from the platform's generator. */
  random(): Scalar;
  /** `value` modulo the order. Its time depends on the value. */
  from(value: bigint): Scalar;
  /** @throws `MALFORMED` for a wrong length, or a value that is not below the order. */
  fromBytes(bytes: Uint8Array): Scalar;
  /**
   * One element of RFC 9380's `hash_to_field`, by `expand_message_xmd` with SHA-256 and k = 128. A string is UTF-8.
   * @throws `INVALID_ARGUMENT` for an empty `dst`, and `LIMIT_EXCEEDED`.
   */
  hash(message: Uint8Array | string, dst: Uint8Array | string): Scalar;
}

/** One curve's scalars, for the other parts. `unwrap` takes a `bigint` too. */
export interface Scalars extends Elements<Scalar> {
  readonly order: bigint;
}

const toBigInt = (bytes: Uint8Array): bigint => BigInt(`0x${toHex(bytes)}`);

function toBytes(value: bigint, length: number): Uint8Array {
  const view = new DataView(new ArrayBuffer(8 * Math.ceil(length / 8)));
  for (let end = view.byteLength; end > 0; end -= 8) {
    view.setBigUint64(end - 8, value >> BigInt(8 * (view.byteLength - end)));
  }
  return new Uint8Array(view.buffer, view.byteLength - length);
}

export function defineScalars(call: CallSync, curve: CurveName): Scalars {
  const largest = call(SCALARS.largest, {});
  const order = toBigInt(largest) + 1n;
  const unwrap = (value: unknown): Uint8Array =>
    typeof value === "bigint" ? toBytes(((value % order) + order) % order, largest.length) : elements.unwrap(value);
  const apply = (operation: typeof SCALARS.add, a: Uint8Array, b: Uint8Array): Scalar =>
    elements.wrap(call(operation, { a, b }));

  const elements: Elements<Scalar> = defineElements<Scalar>({ curve, group: "Zr" }, "A bigint will do too", {
    add: (own, other) => apply(SCALARS.add, own, unwrap(other)),
    sub: (own, other) => apply(SCALARS.sub, own, unwrap(other)),
    mul: (own, other) => apply(SCALARS.mul, own, unwrap(other)),
    div: (own, other) => apply(SCALARS.div, own, unwrap(other)),
    neg: (own) => apply(SCALARS.sub, unwrap(0n), own),
    invert: (own) => apply(SCALARS.div, unwrap(1n), own),
    equals: (own, other) => call(SCALARS.equals, { a: own, b: unwrap(other) }),
    toBigInt,
    toBytes: (own) => own.slice(),
  });
  return { order, wrap: elements.wrap, unwrap };
}

export function createScalarField(call: CallSync, { wrap, unwrap }: Scalars): ScalarField {
  return {
    random: () => wrap(call(SCALARS.random, {})),
    from: (value) => wrap(unwrap(checkBigInt(value, "The value"))),
    fromBytes: (bytes) => wrap(call(SCALARS.decode, { a: checkBytes(bytes) })),
    hash(message, dst) {
      const { messages, domain } = hashInput([message], dst);
      return wrap(call(SCALARS.hash, { message: messages[0], domain }));
    },
  };
}
