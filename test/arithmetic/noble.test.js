import { createHash } from "node:crypto";
import { hash_to_field } from "@noble/curves/abstract/hash-to-curve.js";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { bn254 } from "@noble/curves/bn254.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { loadCurve } from "abke/hazmat";
import { describe, expect, test } from "vitest";

const curve = await loadCurve("bn254");
const { Fp, Fp2, Fp6, Fr } = bn254.fields;
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const seeded = (index) => BigInt(`0x${createHash("sha256").update(`scalar ${index}`).digest("hex")}`) % Fr.ORDER;
const scalars = [0n, 1n, 2n, Fr.ORDER - 1n, ...Array.from({ length: 9 }, (_, index) => seeded(index))];

/** High part first. */
const parts = (element) => (typeof element === "bigint" ? [element] : [element.c1, element.c0]);
const toHex = (element) => parts(element).map((part) => part.toString(16).padStart(64, "0"));

function compress(point) {
  const { x, y } = point.toAffine();
  const bytes = Buffer.from(toHex(x).join(""), "hex");
  const isLarger = parts(y).find((part) => part !== 0n) > Fp.ORDER / 2n;
  bytes[0] |= point.is0() ? 0x40 : isLarger ? 0xc0 : 0x80;
  return bytes;
}

/** RFC 9380's generic Shallue–van de Woestijne map, for Z = 1, on noble's fields. */
function svdw(F, Point, u) {
  const g = (x) => F.add(F.mul(F.sqr(x), x), Point.CURVE().b);
  const root = (value) => {
    try {
      return F.sqrt(value);
    } catch {
      return undefined;
    }
  };
  const withSign = (value, odd) => (F.isOdd(value) === odd ? value : F.neg(value));
  const number = (value) => F.mul(F.ONE, value);
  const t = F.mul(F.sqr(u), g(F.ONE));
  const [plus, minus] = [F.add(F.ONE, t), F.sub(F.ONE, t)];
  const offset = F.div(F.mul(u, withSign(root(F.neg(F.mul(g(F.ONE), 3n))), false)), plus);
  const middle = F.neg(F.inv(number(2n)));
  const third = F.sub(F.ONE, F.div(F.mul(F.mul(g(F.ONE), 4n), F.sqr(F.div(plus, minus))), number(3n)));
  const x = [F.sub(middle, offset), F.add(middle, offset), third].find((x) => root(g(x)) !== undefined);
  return Point.fromAffine({ x, y: withSign(root(g(x)), F.isOdd(u)) });
}

describe("BN254 agrees with @noble/curves", () => {
  test("the order", () => expect(curve.order).toBe(Fr.ORDER));

  test.each(["G1", "G2"])("multiplication in %s", (group) => {
    const { BASE } = bn254[group].Point;
    const g = group.toLowerCase();
    const points = scalars.map((_, index) => BASE.multiplyUnsafe(scalars.at(index - 3)));
    const products = points.map((point, index) => point.multiplyUnsafe(scalars[index]));
    expect(hex(curve[g])).toBe(hex(compress(BASE)));
    expect(curve[`${g}MulMany`](points.map(compress), scalars).map(hex)).toEqual(products.map(compress).map(hex));
    expect(hex(curve[`${g}Combine`](points.map(compress), scalars))).toBe(
      hex(compress(products.reduce((a, b) => a.add(b)))),
    );
  });

  test("the pairing", () => {
    for (const index of [0, 1]) {
      const [p, q] = [bn254.G1.Point.BASE.multiply(seeded(index)), bn254.G2.Point.BASE.multiply(seeded(index + 2))];
      const value = bn254.pairing(p, q);
      const t = Fp6.div(Fp6.add(value.c0, Fp6.ONE), value.c1);
      expect(hex(curve.pairing(compress(p), compress(q)))).toBe([t.c2, t.c1, t.c0].flatMap(toHex).join(""));
    }
  });

  test("hashing to G1", () => {
    const DST = Buffer.from("abke test");
    const messages = Array.from({ length: 23 }, (_, index) => Buffer.from("m".repeat(index)));
    const expected = messages.map((message) => {
      const elements = hash_to_field(message, 2, { DST, p: Fp.ORDER, m: 1, k: 128, expand: "xmd", hash: sha256 });
      return hex(compress(elements.map(([u]) => svdw(Fp, bn254.G1.Point, u)).reduce((a, b) => a.add(b))));
    });
    expect(curve.hashToG1Many(messages, DST).map(hex)).toEqual(expected);
  });

  test("hashing to G2", () => {
    const DST = Buffer.from("abke test");
    const x = 4965661367192848881n;
    const p = Fp.ORDER;
    const times = (point, factor) =>
      [...factor.toString(2)].reduce(
        (sum, bit) => (bit === "1" ? sum.double().add(point) : sum.double()),
        bn254.G2.Point.ZERO,
      );
    // On the whole twist, ψ² = tψ − p. So clearing the cofactor is multiplication by it, then by a fixed scalar.
    const cofactor = 2n * p - Fr.ORDER;
    const scalar = Fr.div(Fr.create(x + 3n * x * p + x * p * p + p ** 3n), Fr.create(cofactor));
    for (const message of ["", "a", "abc"].map((text) => Buffer.from(text))) {
      const elements = hash_to_field(message, 2, { DST, p, m: 2, k: 128, expand: "xmd", hash: sha256 });
      const sum = elements.map((u) => svdw(Fp2, bn254.G2.Point, Fp2.fromBigTuple(u))).reduce((a, b) => a.add(b));
      expect(hex(curve.hashToG2(message, DST))).toBe(hex(compress(times(sum, cofactor * scalar))));
    }
  });
});

test("a domain of over 255 bytes is hashed first, as noble does on BLS12-381", async () => {
  const [message, DST] = [Buffer.from("abc"), Buffer.alloc(300, "d")];
  const expected = bls12_381.G1.hashToCurve(message, { DST }).toBytes(true);
  expect(hex((await loadCurve()).hashToG1(message, DST))).toBe(hex(expected));
});
