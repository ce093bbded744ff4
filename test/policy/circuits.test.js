import { createCipheriv, createHash } from "node:crypto";
import { Issuer, Policy } from "abke";
import { expect, test } from "vitest";
import { verdict } from "../login/support.js";
import { describeWithVectors, readVector } from "../support/vectors.js";
import { refusal } from "./support.js";

const integer = (bytes) => BigInt(`0x${bytes.toString("hex")}`);
const seeded = (seed, length) => createHash("sha512").update(seed).digest().subarray(0, length);
const low64 = (value) => BigInt.asUintN(64, value);

const SHA256_START = 0x6a09e667bb67ae853c6ef372a54ff53a510e527f9b05688c1f83d9ab5be0cd19n;

function aes(seed) {
  const [key, block] = [seeded(`key ${seed}`, 16), seeded(`block ${seed}`, 16)];
  return [key, block, createCipheriv("aes-128-ecb", key, null).update(block)].map(integer);
}

function sha256(length) {
  const message = seeded("message", length);
  const block = Buffer.concat([message, Buffer.of(0x80)], 64);
  block.writeUInt16BE(8 * length, 62);
  return [integer(block), SHA256_START, integer(createHash("sha256").update(message).digest())];
}

const [x, y, top] = [integer(seeded("x", 8)), integer(seeded("y", 8)), 2n ** 64n - 1n];
const pairs = [
  [x, y],
  [top, top],
  [0n, 1n],
];

/** Each example is the arguments and then the result. */
const CIRCUITS = [
  { name: "adder64", widths: [64, 64], examples: pairs.map(([a, b]) => [a, b, low64(a + b)]) },
  { name: "mult64", widths: [64, 64], examples: pairs.map(([a, b]) => [a, b, low64(a * b)]) },
  { name: "neg64", widths: [64], examples: [x, top, 0n].map((a) => [a, low64(-a)]) },
  { name: "zero_equal", widths: [64], examples: [0n, x, 1n << 63n].map((a) => [a, BigInt(a === 0n)]) },
  { name: "aes_128", widths: [128, 128], examples: [1, 2, 3].map(aes) },
  { name: "sha256", widths: [512, 256], examples: [55, 3, 0].map(sha256) },
];

describeWithVectors("the public Bristol Fashion circuits", () => {
  test.each(CIRCUITS)("$name gives the right results, evaluated and compiled", async ({ name, widths, examples }) => {
    const circuits = { [name]: readVector(`bristol-fashion/${name}.txt`).toString() };
    const schema = Object.fromEntries(widths.map((bits, index) => [`in${index}`, { type: "uint", bits }]));
    const text = (result) => `${name}(${Object.keys(schema)}) == ${result}`;
    const values = (example) => Object.fromEntries(widths.map((_, index) => [`in${index}`, example[index]]));
    for (const example of examples) {
      const parsed = await Policy.parse(`${text(example.at(-1))} or ${text(example.at(-1) ^ 1n)}`, schema, {
        circuits,
      });
      const { conditions } = await parsed.explain(values(example));
      expect(conditions.map(({ holds }) => holds)).toEqual([true, false]);
    }

    const issuer = await Issuer.create({ name: "gov", schema });
    const credentials = [await issuer.issue(values(examples[0]))];
    const result = examples[0].at(-1);
    expect(await verdict([issuer], text(result), credentials, { circuits })).toBe(true);
    expect(await verdict([issuer], text(result ^ 1n), credentials, { circuits })).toBe("NOT_SATISFIED");
  });
});

test("an error in a circuit file names the circuit, the line and the cause", async () => {
  const circuits = { half: "\ufeff1 3\r\n2 1 1\r\n1 1\r\n\r\n2\t1 0 1 2 NOR\r\n" };
  const error = await refusal(() => Policy.parse("a", undefined, { circuits }), "INVALID_ARGUMENT", '"NOR"');
  expect(error).toMatchObject({ line: 5, message: expect.stringContaining('Circuit "half", line 5') });
});
