// The notation of docs/formats.md on BLS12-381, written from that page with no code of abke's.

import { bls12_381 } from "@noble/curves/bls12-381.js";
import { blake3 } from "@noble/hashes/blake3.js";

const { Fr } = bls12_381.fields;

export const join = (...parts) => Buffer.concat(parts.flat(Infinity).map((part) => Buffer.from(part)));
export const bigEndian = (value, length) => Buffer.from(value.toString(16).padStart(2 * length, "0"), "hex");
export const integer = (bytes) => BigInt(`0x${Buffer.from(bytes).toString("hex")}`);
export const xor = (a, b) => Buffer.from(a.map((byte, index) => byte ^ b[index]));

/** `bytes` and `text`. */
export const prefixed = (value) => join(bigEndian(Buffer.from(value).length, 4), value);
export const list = (items) => join(bigEndian(items.length, 4), items);

export function stream(domain, ...inputs) {
  const parts = inputs.map((input) => (typeof input === "number" ? bigEndian(input, 8) : input));
  return blake3.create().update(join([domain, ...parts].map(prefixed)));
}

export const H = (...input) => Buffer.from(stream(...input).xof(32));
export const draw = (coins) => Fr.create(integer(coins.xof(64))) || 1n;
export const times = (point, scalar) => point.multiplyUnsafe(Fr.create(scalar));
export const compressed = (...points) => join(points.flat().map((point) => point.toBytes()));

export const preamble = (kind, suite) => join("abke", Buffer.of(1, kind), suite);

export function stored(kind, suite, ...body) {
  const contents = join(preamble(kind, suite), body);
  return join(contents, H("abke v1 checksum", contents).subarray(0, 16));
}

/** The `values` of docs/formats/policy.md, for flags that are all true. */
export const trueFlags = (names) => list(names.toSorted().map((name) => join(prefixed(name), Buffer.of(0, 1))));

/** A flag's attribute in an access tree. */
export const flag = (name, value) => join(Buffer.of(0), prefixed(name), prefixed(Buffer.of(Number(value))));
