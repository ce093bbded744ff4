import { createCipheriv, randomBytes } from "node:crypto";
import { blake3 } from "@noble/hashes/blake3.js";
import { AbkeError, loadCurve } from "abke/hazmat";
import { describe, expect, test } from "vitest";
import { CURVES } from "../../dist/engine/generated/registry.js";
import { describeWithVectors, readVector } from "../support/vectors.js";
import { readersThatAccept, strayPoint } from "./readers.js";

const coded = (code) => expect.objectContaining({ code, name: "AbkeError" });
const label = () => new Uint8Array(randomBytes(16));

describe.each(Object.keys(CURVES))("%s", async (name) => {
  const curve = await loadCurve(name);

  test("the pairing is bilinear and not degenerate", () => {
    const [a, b] = [curve.randomScalar(), curve.randomScalar()];
    const base = curve.pairing(curve.g1, curve.g2);
    expect(curve.pairing(curve.g1Mul(curve.g1, a), curve.g2Mul(curve.g2, b))).toEqual(curve.gtPow(base, a * b));
    expect(curve.gtMul(curve.gtPow(base, a), curve.gtPow(base, -a))).toEqual(curve.pairingProduct([]));
    expect(curve.gtMul(base, curve.pairingProduct([]))).toEqual(base);
    expect(curve.pairingCheck([[curve.g1, curve.g2]])).toBe(false);
  });

  test("bad arguments get coded errors, and the next call works", () => {
    const { g1, g2 } = curve;
    expect(() => curve.g1MulMany([g1, g1], [1n])).toThrow(coded("INVALID_ARGUMENT"));
    expect(() => curve.g1Mul(g1, 1)).toThrow(coded("INVALID_ARGUMENT"));
    expect(() => curve.g1Mul("point", 1n)).toThrow(coded("INVALID_ARGUMENT"));
    expect(() => curve.g1Sum([g1.subarray(1), Uint8Array.of(g1.at(-1), ...g1)])).toThrow(coded("MALFORMED"));
    expect(() => curve.pairingCheck([[g2, g1]])).toThrow(coded("MALFORMED"));
    expect(() => curve.pairingCheck([g1, g2])).toThrow(coded("INVALID_ARGUMENT"));
    expect(() => curve.pairingCheck()).toThrow(AbkeError);
    expect(() => curve.gtPow(g2, 1n)).toThrow(coded("MALFORMED"));
    expect(curve.g1MulMany([g1], [curve.order + 1n])).toEqual([g1]);
    expect(curve.g1MulMany([], [])).toEqual([]);
  });

  test("each way to give a point refuses one of the curve that is outside its group", () => {
    // On a BN curve, G1 is the whole curve.
    for (const group of name.startsWith("bls") ? ["G1", "G2"] : ["G2"]) {
      expect(readersThatAccept(curve, group, [strayPoint(curve, group)])).toEqual([]);
    }
  });

  test("BLS* signatures scale with their messages, and one bad signature fails a batch", () => {
    const { keygen, sign, verify, verifyMany } = curve.signatures;
    const claims = [1n, 2n, 3n, 4n, 5n].map((factor) => {
      const { publicKey, secretKey } = keygen();
      const message = curve.hashToG1(label(), label());
      return {
        publicKey,
        message: curve.g1Mul(message, factor),
        signature: curve.g1Mul(sign(secretKey, message), factor),
      };
    });
    expect(verifyMany(claims)).toBe(true);
    expect(verify(claims[0].publicKey, claims[1].message, claims[1].signature)).toBe(false);
    const identity = curve.g1Sum([]);
    expect(verify(claims[0].publicKey, identity, identity)).toBe(false);

    // These two errors cancel, unless each has a coefficient of its own.
    claims[0].signature = curve.g1Sum([claims[0].signature, curve.g1]);
    claims[4].signature = curve.g1Combine([claims[4].signature, curve.g1], [1n, -1n]);
    expect(verifyMany(claims)).toBe(false);
  });

  test.each(["elh", "ibe"])("%s opens just the labels of its bits, after projecting and unlinking", (scheme) => {
    const ase = curve[scheme];
    const master = ase.setup(4);
    const whole = ase.certify(master, [true, false, false, true]);
    const key = ase.unlink(ase.project(whole.secretKey, [0, 2, 3]).secretKey);
    expect(ase.verify(master.publicKey, key.publicKey)).toBe(true);
    expect(ase.verify(ase.setup(4).publicKey, key.publicKey)).toBe(false);

    const labels = [0, 1, 2].map(() => [label(), label()]);
    const ciphertext = ase.encrypt(master.publicKey, key.publicKey, labels);
    expect(ase.decrypt(key.secretKey, ciphertext)).toEqual([labels[0][1], labels[1][0], labels[2][1]]);
    expect(() => ase.project(key.secretKey, [1])).toThrow(coded("INVALID_ARGUMENT"));
    expect(() => ase.decrypt(key.secretKey, ciphertext.subarray(1))).toThrow(coded("MALFORMED"));
  });
});

test("an unknown curve is refused", async () => {
  await expect(loadCurve("p-256")).rejects.toEqual(coded("INVALID_ARGUMENT"));
});

const curve = await loadCurve();
const { garbling } = curve;

test("an empty domain tag is refused", () => {
  for (const group of ["G1", "G2"]) {
    expect(() => curve[`hashTo${group}`](label(), new Uint8Array())).toThrow(coded("INVALID_ARGUMENT"));
    expect(() => curve[`hashTo${group}Many`]([label()], new Uint8Array())).toThrow(coded("INVALID_ARGUMENT"));
    expect(curve[`hashTo${group}`](new Uint8Array(), Uint8Array.of(0))).toHaveLength(curve[group.toLowerCase()].length);
  }
});

test("an option is refused, but not what map adds", async () => {
  const predicate = { circuit: "1 3\n2 1 1\n1 1\n2 1 0 1 2 AND" };
  const calls = [
    () => curve.hashToG1(label(), label(), { seed: 1 }),
    () => curve.randomScalar({ seed: 1 }),
    () => curve.signatures.keygen({ seed: 1 }),
    () => curve.elh.setup(1, { seed: 1 }),
    () => curve.ibe.setup(1, { seed: 1 }),
    () => garbling.garble(predicate, { seed: 1 }),
    () => garbling.garble({ ...predicate, seed: 1 }),
  ];
  for (const call of calls) expect(call).toThrow(/no option "seed"/);
  await expect(loadCurve("bls12-381", { seed: 1 })).rejects.toEqual(coded("INVALID_ARGUMENT"));
  expect([{ name: "Jo" }].map(curve.signatures.keygen)[0].publicKey).toHaveLength(curve.g2.length);
  expect([predicate].map(garbling.describe)).toEqual([{ wires: [0, 1], andGates: 1 }]);
});

function outputLabel(predicate, { garbled, inputLabels }, inputBits) {
  const bits = garbling.describe(predicate).wires.map((wire) => inputBits[wire]);
  const labels = inputLabels.map((pair, index) => pair[Number(bits[index])]);
  return garbling.evaluate(predicate, garbled, labels, bits);
}

test("a garbled AND gate opens for 1 and 1 alone, and a changed row fails verification", () => {
  const predicate = { circuit: "1 3\n2 1 1\n1 1\n2 1 0 1 2 AND" };
  const honest = garbling.garble(predicate);
  expect(outputLabel(predicate, honest, [true, true])).toEqual(honest.trueLabel);
  expect(outputLabel(predicate, honest, [true, false])).not.toEqual(honest.trueLabel);
  expect(garbling.verify(predicate, honest.garbled, honest.inputLabels)).toEqual(honest.trueLabel);
  honest.garbled[40] ^= 1;
  expect(garbling.verify(predicate, honest.garbled, honest.inputLabels)).toBeUndefined();
  expect(() => garbling.garble({ ...predicate, result: 2n })).toThrow(coded("INVALID_ARGUMENT"));
});

describeWithVectors("garbled AES", () => {
  test("opens for the key and block of its result", () => {
    const [key, block] = [randomBytes(16), randomBytes(16)];
    const toInteger = (bytes) => BigInt(`0x${bytes.toString("hex")}`);
    const toBits = (bytes) => Array.from({ length: 128 }, (_, bit) => ((toInteger(bytes) >> BigInt(bit)) & 1n) === 1n);
    const result = toInteger(createCipheriv("aes-128-ecb", key, null).update(block));
    const predicate = { circuit: readVector("bristol-fashion/aes_128.txt").toString(), result };
    const honest = garbling.garble(predicate);
    expect(outputLabel(predicate, honest, [key, block].flatMap(toBits))).toEqual(honest.trueLabel);
    expect(outputLabel(predicate, honest, [block, key].flatMap(toBits))).not.toEqual(honest.trueLabel);
  });
});

// Garbler and evaluator share one hash, so they would agree even if its SIMD lanes were wrong.
test("each lane of the garbling hash is keyed BLAKE3 in WebAssembly", () => {
  const predicate = { circuit: "3 7\n1 4\n1 1\n2 1 0 1 4 AND\n2 1 2 3 5 AND\n2 1 4 5 6 AND" };
  const { garbled, inputLabels } = garbling.garble(predicate);
  const key = garbled.subarray(0, 32);
  const xor = (...labels) => labels.reduce((sum, next) => sum.map((byte, index) => byte ^ next[index]));
  const hash = (label, gate) => blake3(Uint8Array.of(...label, gate, 0, 0, 0), { key, dkLen: 16 });
  for (const gate of [0, 1]) {
    const [[a0, a1], [b0]] = inputLabels.slice(2 * gate);
    expect(garbled.slice(32 + 16 * gate, 48 + 16 * gate)).toEqual(xor(hash(a0, gate), hash(a1, gate), b0));
  }
});
