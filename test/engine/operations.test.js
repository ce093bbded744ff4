import { readdirSync } from "node:fs";
import { Authority, AuthorityPublicKey, encrypt, inspect } from "abke/abe";
import { loadCurve } from "abke/hazmat";
import { describe, expect, test } from "vitest";
import { here } from "../../dist/engine/runner.js";
import registry from "../../registry.json";

const folder = new URL("../../dist/engine/operations/", import.meta.url);
const files = readdirSync(folder).filter((name) => name.endsWith(".js") && name !== "operation.js");

test.each(files)("each operation of %s is in the module that its row names", async (file) => {
  const operations = Object.values(await import(new URL(file, folder))).flatMap(Object.values);
  expect(operations.length).toBeGreaterThan(0);
  const suite = { curve: "bls12-381", scheme: file === "abe.js" ? "ac17-lu" : "elh" };
  // Enough for the areas that read something before they look at the verb.
  const input = { text: "a", source: { text: "1 3\n2 1 1\n1 1\n2 1 0 1 2 AND", result: [true] } };
  const isMissing = (operation) =>
    here.call(operation, input, suite).then(
      () => false,
      ({ message }) => message.includes("has no operation"),
    );
  for (const operation of operations) {
    expect([operation.name, await isMissing(operation)]).toEqual([operation.name, false]);
    expect(await isMissing({ ...operation, name: operation.name.replace(/\.(\w+)$/, ".no$1") })).toBe(true);
  }
});

test.each(Object.entries(registry.curves))("the registry has the sizes of %s", async (name, { bytes }) => {
  const curve = await loadCurve(name);
  const [scalar, gt] = [Math.ceil(curve.order.toString(2).length / 8), curve.pairing(curve.g1, curve.g2).length];
  expect({ scalar, g1: curve.g1.length, g2: curve.g2.length, gt }).toEqual(bytes);
});

test.each(["kinds", "curves", "schemes"])("the registry gives no two %s one number, and none 0", (table) => {
  const ids = Object.values(registry[table]).map(({ id }) => id);
  expect(new Set([0, ...ids]).size).toBe(ids.length + 1);
});

describe.each([
  ["version", 4],
  ["kind", 5],
  ["curve", 6],
  ["scheme", 7],
  ["placement", 8],
])("a %s", (_, offset) => {
  const codesWith = async (byte) => {
    const { publicKey } = await Authority.create();
    const sealed = await encrypt(publicKey, "a", "x");
    const reads = [AuthorityPublicKey.from(publicKey.toBytes().with(offset, byte)), inspect(sealed.with(offset, byte))];
    return Promise.all(reads.map((read) => read.catch(({ code }) => code)));
  };

  test("from a later release is UNSUPPORTED_VERSION", async () => {
    expect(await codesWith(200)).toEqual(["UNSUPPORTED_VERSION", "UNSUPPORTED_VERSION"]);
  });

  test("of 0 is MALFORMED", async () => {
    expect(await codesWith(0)).toEqual(["MALFORMED", "MALFORMED"]);
  });
});
