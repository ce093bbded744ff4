import { hash_to_field } from "@noble/curves/abstract/hash-to-curve.js";
import { Field } from "@noble/curves/abstract/modular.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { loadCurve } from "abke/hazmat";
import { describe, expect, test } from "vitest";
import { CURVES } from "../../dist/engine/generated/registry.js";

const coded = (code) => expect.objectContaining({ code, name: "AbkeError" });

describe.each(Object.keys(CURVES))("%s", async (name) => {
  const { Zr, order } = await loadCurve(name);
  const noble = Field(order);
  const edges = [0n, 1n, 2n, 2n ** 64n - 1n, 2n ** 128n, order / 2n, order - 1n, noble.pow(3n, 1000n)];

  test("arithmetic agrees with @noble/curves", () => {
    for (const a of edges) {
      const scalar = Zr.from(a);
      expect(scalar.neg().toBigInt()).toBe(noble.neg(a));
      if (a) expect(scalar.invert().toBigInt()).toBe(noble.inv(a));
      for (const b of edges) {
        const operations = b ? ["add", "sub", "mul", "div"] : ["add", "sub", "mul"];
        for (const operation of operations)
          expect(scalar[operation](Zr.from(b)).toBigInt()).toBe(noble[operation](a, b));
        expect(scalar.equals(b)).toBe(a === b);
      }
    }
  });

  test("hashing agrees with @noble/curves, under a long tag too", () => {
    for (const dst of ["d", "é".repeat(127), "d".repeat(255), "d".repeat(256)]) {
      for (const message of ["", "abc", "ü".repeat(300)]) {
        const [bytes, DST] = [Buffer.from(message), Buffer.from(dst)];
        const [[expected]] = hash_to_field(bytes, 1, { DST, p: order, m: 1, k: 128, expand: "xmd", hash: sha256 });
        expect([Zr.hash(bytes, DST).toBigInt(), Zr.hash(message, dst).toBigInt()]).toEqual([expected, expected]);
      }
    }
  });

  test("a bigint is reduced, and bytes must be canonical", () => {
    expect([-1n, order, order ** 9n + 2n].map((value) => Zr.from(value).toBigInt())).toEqual([order - 1n, 0n, 2n]);
    const largest = Zr.from(-1n).toBytes();
    expect(largest).toEqual(noble.toBytes(order - 1n));
    expect(Zr.fromBytes(largest).equals(-1n)).toBe(true);
    const wrong = [largest.with(-1, largest.at(-1) + 1), largest.subarray(1), Uint8Array.of(0, ...largest)];
    for (const bytes of [...wrong, new Uint8Array()]) expect(() => Zr.fromBytes(bytes)).toThrow(coded("MALFORMED"));
  });

  test("0 has no inverse", () => {
    expect(() => Zr.from(0n).invert()).toThrow(coded("INVALID_ARGUMENT"));
    expect(() => Zr.from(1n).div(order)).toThrow(coded("INVALID_ARGUMENT"));
  });

  test("random scalars differ, and reach both halves of the range", () => {
    const drawn = Array.from({ length: 64 }, () => Zr.random().toBigInt());
    expect(new Set(drawn).size).toBe(64);
    expect(new Set(drawn.map((value) => (2n * value) / order))).toEqual(new Set([0n, 1n]));
  });
});
