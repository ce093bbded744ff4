import { readFileSync } from "node:fs";
import { Issuer, Policy } from "abke";
import { Authority, Policy as PolicyFromAbe } from "abke/abe";
import { describe, expect, test } from "vitest";
import { refusal } from "./support.js";

const { schema, defaults, cases } = JSON.parse(readFileSync(new URL("../cases/policies.json", import.meta.url)));

test.each(cases.filter(({ only }) => only !== "encryption"))("$policy gives $expect", async (given) => {
  const verdict = Policy.parse(given.policy, schema).then((parsed) =>
    parsed.evaluate({ ...defaults, ...given.values }),
  );
  expect(await verdict.catch((error) => error.code)).toBe(given.expect);
});

test("both entries export one class, whose text is canonical", async () => {
  expect(PolicyFromAbe).toBe(Policy);
  const parsed = await Policy.parse("nurse&&(country:DE||!icu)", schema);
  expect(`${parsed}`).toBe("nurse and (country == DE or not icu)");
  expect(JSON.stringify(parsed)).toBe(JSON.stringify(`${parsed}`));
});

test("an explanation lists each condition, and those in the way", async () => {
  const parsed = await Policy.parse("(nurse or doctor) and not (level > 3 or clearance < 2)", schema);
  expect(await parsed.explain({ ...defaults, nurse: true })).toEqual({
    satisfied: false,
    conditions: [
      { text: "nurse", holds: true, absent: false },
      { text: "doctor", holds: false, absent: false },
      { text: "not level > 3", holds: false, absent: true },
      { text: "not clearance < 2", holds: false, absent: false },
    ],
    missing: ["not level > 3", "not clearance < 2"],
  });
});

test("today and now follow the clock, or the caller's", async () => {
  const adult = await Policy.parse("born <= today - 18 years", { born: "date" });
  const born = { born: "2012-02-29" };
  expect(await adult.evaluate(born, { now: new Date("2030-02-28T23:59:59.999Z") })).toBe(false);
  expect(await adult.evaluate(born, { now: "2030-02-28T23:00:00-01:00" })).toBe(true);
  const fresh = await Policy.parse("seen >= now - 10 minutes", { seen: "time" });
  expect(await fresh.evaluate({ seen: new Date() })).toBe(true);
  expect(await fresh.evaluate({ seen: new Date(Date.now() - 11 * 60_000) })).toBe(false);
});

test("with no schema, a list of flags or any values will do", async () => {
  const parsed = await Policy.parse("nurse and (icu or level >= 3)");
  expect(await parsed.evaluate(["nurse", "icu"])).toBe(true);
  expect(await parsed.evaluate({ nurse: true, level: 3n })).toBe(true);
  expect(await parsed.evaluate({ nurse: true, level: "3" })).toBe(false);
});

test("names that objects inherit are ordinary names", async () => {
  const inherited = JSON.parse('{ "__proto__": "flag", "constructor": "flag", "toString": "text" }');
  const parsed = await Policy.parse("__proto__ and not constructor and toString == valueOf", inherited);
  expect(await parsed.evaluate(JSON.parse('{ "__proto__": true, "toString": "valueOf" }'))).toBe(true);
  expect(await parsed.evaluate({ toString: "valueOf" })).toBe(false);
});

test("a 512-bit integer is exact", async () => {
  const largest = 2n ** 512n - 1n;
  const parsed = await Policy.parse(`n * n == ${largest * largest}`, { n: { type: "uint", bits: 512 } });
  expect([await parsed.evaluate({ n: largest }), await parsed.evaluate({ n: largest - 1n })]).toEqual([true, false]);
  await refusal(() => parsed.evaluate({ n: largest + 1n }), "INVALID_ARGUMENT", `from 0 to ${largest}`);
  await refusal(() => parsed.evaluate({ n: 2 ** 53 }), "INVALID_ARGUMENT", "safe integer");
});

test("a policy keeps the schema that it was parsed with", async () => {
  const changing = { level: { type: "uint", bits: 8 } };
  const parsing = Policy.parse("level > 100", changing);
  changing.level.bits = 1;
  expect(await (await parsing).evaluate({ level: 200 })).toBe(true);
});

test.each(['country in ["DE", "FR"]', "country in {DE, FR}", "2 of [a, b, c]"])(
  "%s is told how a list is written",
  (text) => refusal(() => Policy.parse(text), "POLICY_SYNTAX", "round brackets"),
);

test("bad input gets a coded error, and the next call works", async () => {
  expect(await refusal(() => Policy.parse("a and\r\n  (b or )"), "POLICY_SYNTAX")).toMatchObject({
    line: 2,
    column: 9,
  });
  await refusal(() => Policy.parse("nruse", schema), "POLICY_INVALID", 'Did you mean "nurse"?');
  await refusal(() => Policy.parse(undefined), "INVALID_ARGUMENT", "string");
  await refusal(() => Policy.parse('a == "\ud800"'), "INVALID_ARGUMENT", "surrogate");
  await refusal(() => Policy.parse("a", { a: "boolean" }), "INVALID_ARGUMENT", '"a"');
  await refusal(() => Policy.parse("a", undefined, { circuit: {} }), "INVALID_ARGUMENT", "circuits");
  await refusal(() => Policy.parse("a", undefined, { circuits: ["1 1"] }), "INVALID_ARGUMENT", "circuits");
  await refusal(() => new Policy("a"), "INVALID_ARGUMENT", "Policy.parse");
  const parsed = await Policy.parse("nurse", schema);
  await refusal(() => parsed.evaluate(), "INVALID_ARGUMENT", "Values");
  await refusal(() => parsed.evaluate({}), "INVALID_ARGUMENT", "missing");
  await refusal(() => parsed.explain(defaults, { now: 0 }), "INVALID_ARGUMENT", "now");
  expect(await parsed.evaluate({ ...defaults, nurse: true })).toBe(true);
});

describe("the deepest nesting fits WebAssembly's stack", () => {
  const fields = { a: "flag", b: "flag", x: { type: "uint", bits: 1 }, wide: { type: "uint", bits: 512 } };
  const wide = `wide > 0x${"a".repeat(128)}`;
  test.each([
    ["or", (levels) => `${"b or a and (".repeat(levels)}${wide}${")".repeat(levels)}`, true],
    ["of", (levels) => `${"b or a and 2 of (a, b, ".repeat(levels)}${wide}${")".repeat(levels)}`, true],
    ["not", (levels) => `${"not ".repeat(levels)}a`, true],
    ["arithmetic", (levels) => `${"1 + 1 * -(".repeat(levels)}x${")".repeat(levels)} > 0`, false],
  ])("%s", async (_, nested, encrypts) => {
    const parsed = await Policy.parse(nested(256), fields);
    expect((await parsed.explain({ a: true, x: 1, wide: 2n ** 512n - 1n })).satisfied).toBe(true);
    await refusal(() => Policy.parse(nested(257), fields), "LIMIT_EXCEEDED", "256");
    const issuer = await Issuer.create({ name: "gov", schema: fields });
    expect((await issuer.publicKey.cost(nested(256))).andGates).toBeGreaterThan(0);
    if (!encrypts) return;
    const authority = await Authority.create({ schema: fields });
    expect((await authority.publicKey.cost(nested(256))).rows).toBeGreaterThan(0);
  });
});
