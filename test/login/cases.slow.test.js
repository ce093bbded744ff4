import { readFileSync } from "node:fs";
import { Issuer } from "abke";
import { describe, expect, test } from "vitest";
import { verdict } from "./support.js";

const { schema, defaults, cases } = JSON.parse(readFileSync(new URL("../cases/policies.json", import.meta.url)));
const loginCases = cases.filter(({ only }) => only !== "encryption");

/** The whole schema has over 300 bits. Most runs issue only the fields that a case names or gives. */
function schemaFor({ policy, values }) {
  const text = policy.normalize();
  return Object.fromEntries(
    Object.entries(schema).filter(([name]) => text.includes(name) || name in values || name === "nurse"),
  );
}

async function check(issuer, { policy, values, expect: expected }) {
  const given = Object.entries({ ...defaults, ...values }).filter(([name]) => name in issuer.publicKey.schema);
  const credentials = typeof expected === "boolean" ? [await issuer.issue(Object.fromEntries(given))] : [];
  expect(await verdict([issuer], policy, credentials)).toBe(expected || "NOT_SATISFIED");
}

describe.each([
  { scheme: "elh", curve: "bls12-381", every: 1 },
  { scheme: "ibe", curve: "bls12-381", every: 1 },
  { scheme: "elh", curve: "bn254", every: 8, whole: true },
  { scheme: "ibe", curve: "bn254", every: 16 },
])("$scheme on $curve", ({ every, whole, ...suite }) => {
  const issuers = new Map();
  test.each(loginCases.filter((_, index) => index % every === 0))("$policy gives $expect", async (item) => {
    const part = whole ? schema : schemaFor(item);
    const key = Object.keys(part).join();
    if (!issuers.has(key)) issuers.set(key, await Issuer.create({ name: "clinic", schema: part, ...suite }));
    await check(issuers.get(key), item);
  });
});
