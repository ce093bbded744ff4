import { readdirSync } from "node:fs";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { loadCurve } from "abke/hazmat";
import { expect, test } from "vitest";
import { callReference } from "../support/reference.js";
import { describeWithVectors, readVector, readVectorJson, vectorPath } from "../support/vectors.js";

const curve = await loadCurve("bls12-381");
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const { Fp2 } = bls12_381.fields;

/** The vectors give coordinates, and noble compresses them. */
function compress(group, [x, y]) {
  const element = (parts) => (group === "G1" ? parts[0] : Fp2.fromBigTuple(parts));
  const { Point } = bls12_381[group];
  const isIdentity = [...x, ...y].every((part) => part === 0n);
  return (isIdentity ? Point.ZERO : Point.fromAffine({ x: element(x), y: element(y) })).toBytes(true);
}

/** Reads EIP-2537's 64-byte coordinates from the front of `words`. */
function takePoint(group, words) {
  const take = () => words.splice(0, group === "G1" ? 1 : 2);
  return compress(group, [take(), take()]);
}
const wordsOf = (text) => text.match(/.{1,128}/g).map((word) => BigInt(`0x${word}`));

const IDENTITY_FLAG = 0x40;
/** Only a longer product runs four pairs at a time. The constant is that of rust/curves/src/pairing/mod.rs. */
const MOST_SPREAD_PAIRS = 20;

function pairingChecks() {
  return readVectorJson("eip2537/pairing_check_bls.json").map(({ Input, Expected, Name }) => {
    const pairs = [];
    for (const words = wordsOf(Input); words.length; ) pairs.push([takePoint("G1", words), takePoint("G2", words)]);
    return { name: Name, pairs, holds: Expected.endsWith("1") };
  });
}

describeWithVectors("public vectors, in WebAssembly", () => {
  test("RFC 9380: expand_message_xmd", async () => {
    const { DST, tests } = readVectorJson("rfc9380/expand_message_xmd_SHA256_38.json");
    expect(tests).toHaveLength(10);
    for (const { msg, len_in_bytes, uniform_bytes } of tests) {
      const input = { message: Buffer.from(msg), domain: Buffer.from(DST), length: Number(len_in_bytes) };
      expect(hex(await callReference("expandMessage", input))).toBe(uniform_bytes);
    }
  });

  for (const group of ["G1", "G2"]) {
    const g = group.toLowerCase();

    test(`RFC 9380: hash to ${group}, alone and in a batch`, () => {
      const { dst, vectors } = readVectorJson(`rfc9380/BLS12381${group}_XMD-SHA-256_SSWU_RO_.json`);
      const messages = vectors.map(({ msg }) => Buffer.from(msg));
      const expected = vectors.map(({ P }) =>
        hex(compress(group, [P.x.split(",").map(BigInt), P.y.split(",").map(BigInt)])),
      );
      expect(expected).toHaveLength(5);
      expect(messages.map((message) => hex(curve[`hashTo${group}`](message, Buffer.from(dst))))).toEqual(expected);
      expect(curve[`hashTo${group}Many`](messages, Buffer.from(dst)).map(hex)).toEqual(expected);
    });

    test(`deserialisation in ${group}`, () => {
      const folder = `bls12-381-deserialization/deserialization_${group}`;
      const names = readdirSync(vectorPath(folder));
      expect(names).toHaveLength(group === "G1" ? 13 : 15);
      for (const name of names) {
        const { input, output } = readVectorJson(`${folder}/${name}`);
        const encoded = Object.values(input)[0].replace(/^0x/, "");
        const decode = () => hex(curve[`${g}Sum`]([Buffer.from(encoded, "hex")]));
        if (output) expect(decode(), name).toBe(encoded);
        else expect(decode, name).toThrow(expect.objectContaining({ code: "MALFORMED" }));
      }
    });

    test(`the first 1,000 multiples of ${group}'s generator`, () => {
      const file = readVector(`bls12-381-points/${g}_compressed_valid_test_vectors.dat`);
      const factors = Array.from({ length: 1000 }, (_, index) => BigInt(index));
      const multiples = curve[`${g}MulMany`](Array(1000).fill(curve[g]), factors);
      expect(Buffer.concat(multiples).equals(file)).toBe(true);
      expect(hex(curve[`${g}Sum`](multiples))).toBe(hex(curve[`${g}Mul`](curve[g], 499_500n)));
    });

    test(`EIP-2537: multiplication in ${group}`, () => {
      const cases = readVectorJson(`eip2537/mul_${group}_bls.json`);
      expect(cases.length).toBeGreaterThan(10);
      for (const { Input, Expected, Name } of cases) {
        const words = wordsOf(Input);
        const product = curve[`${g}Mul`](takePoint(group, words), words[0]);
        expect(hex(product), Name).toBe(hex(takePoint(group, wordsOf(Expected))));
      }
    });
  }

  test("EIP-2537: pairing checks", () => {
    const checks = pairingChecks();
    expect(checks.length).toBeGreaterThan(10);
    for (const { name, pairs, holds } of checks) expect(curve.pairingCheck(pairs), name).toBe(holds);
  });

  test("EIP-2537: pairing checks within a product that fills all four lanes", () => {
    const checks = pairingChecks();
    const withoutIdentity = ({ pairs }) => pairs.flat().every((point) => !(point[0] & IDENTITY_FLAG));
    const productOfOne = checks.filter((check) => check.holds && withoutIdentity(check)).flatMap(({ pairs }) => pairs);
    const filler = [...productOfOne, ...productOfOne, ...productOfOne];
    expect(filler.length).toBeGreaterThan(MOST_SPREAD_PAIRS);
    for (const [index, { name, pairs, holds }] of checks.entries()) {
      // A lane that is dropped or mixed up spoils the filler's product. The checks begin in each lane in turn.
      expect(curve.pairingCheck(filler.toSpliced(index % 4, 0, ...pairs)), name).toBe(holds);
    }
  });
});
