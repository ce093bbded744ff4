import { Policy } from "abke";
import { loadCurve } from "abke/hazmat";
import { afterEach, describe, expect, test, vi } from "vitest";
import { CURVES } from "../../dist/engine/generated/registry.js";

const coded = (code, details) => expect.objectContaining({ code, name: "AbkeError", ...details });
const { Zr, sharing } = await loadCurve();

const recombine = (rows, weighted) =>
  weighted.map(({ row, coefficient }) => coefficient.mul(rows[row].share)).reduce((sum, term) => sum.add(term));

describe.each(Object.keys(CURVES))("%s", async (name) => {
  const { Zr, sharing } = await loadCurve(name);

  test("just the sets that meet a policy recombine its secret", async () => {
    const text = "(a and b) or 3 of (a, c, d, e and (b or c), 2 of (b, d, e))";
    const [secret, parsed] = [Zr.random(), await Policy.parse(text)];
    const { policy, rows } = sharing.share(secret, text);
    for (let set = 0; set < 32; set++) {
      const held = [..."abcde"].filter((_, index) => (set >> index) & 1);
      if (await parsed.evaluate(held)) {
        const weighted = sharing.coefficients(policy, held);
        expect(recombine(rows, weighted).equals(secret)).toBe(true);
        for (const { row, attribute } of weighted)
          expect([attribute, held.includes(attribute)]).toEqual([rows[row].attribute, true]);
      } else {
        expect(() => sharing.coefficients(policy, held)).toThrow(coded("NOT_SATISFIED"));
      }
    }
  });
});

test("shares are fresh, and none that is too little alone is the secret", () => {
  const twice = [0, 1].flatMap(() => sharing.share(7n, "(a and b) or 2 of (c, d, e)").rows);
  expect(new Set([7n, ...twice.map(({ share }) => share.toBigInt())]).size).toBe(11);
});

test("rows count the uses of their attribute, the fewest are taken, and a refusal names the others", () => {
  const { policy, rows } = sharing.share(1n, "(a&b&c) | (a&d)");
  expect(rows.map(({ attribute, occurrence }) => attribute + occurrence)).toEqual(["a0", "b0", "c0", "a1", "d0"]);
  expect(sharing.coefficients(policy, [..."abcdd"]).map(({ row }) => row)).toEqual([3, 4]);
  expect(() => sharing.coefficients(policy, ["b", "z"])).toThrow(coded("NOT_SATISFIED", { missing: ["a", "c", "d"] }));
});

const schema = {
  nurse: "flag",
  banned: "flag",
  level: { type: "uint", bits: 2 },
  ward: { type: "enum", values: ["east", "west"] },
  roles: { type: "set", values: ["admin", "audit"] },
  "e-mail": "text",
};
const values = { nurse: true, level: 2, ward: "west", roles: ["audit"], "e-mail": 'jo"@example.org' };

// Schemes hash these labels, so a change would lock their keys out.
test("each kind of attribute has its label", () => {
  expect(sharing.attributes(values, schema).sort()).toEqual([
    '"e-mail" == "jo\\"@example.org"',
    "level[0 of 2] == 0",
    "level[1 of 2] == 1",
    "not banned",
    'not roles has "admin"',
    "nurse",
    'roles has "audit"',
    'ward == "west"',
    "ward[0 of 1] == 1",
  ]);
});

test("a name cannot pass for another attribute's label", () => {
  const labels = sharing.attributes(values, schema).filter((label) => label !== "nurse");
  expect(sharing.attributes(labels).filter((label) => labels.includes(label))).toEqual([]);
});

test("values meet a policy under a schema", () => {
  const text = "not banned and level >= 2 and ward != east and roles has audit";
  const { policy, rows } = sharing.share(5n, text, schema);
  const weigh = (values) => sharing.coefficients(policy, sharing.attributes(values, schema), schema);
  expect(recombine(rows, weigh(values)).equals(5n)).toBe(true);
  for (const change of [{ banned: true }, { level: 1 }, { ward: "east" }, { roles: ["admin"] }]) {
    expect(() => weigh({ ...values, ...change })).toThrow(coded("NOT_SATISFIED"));
  }
});

afterEach(() => vi.useRealTimers());

test("today is fixed when the secret is shared", () => {
  vi.useFakeTimers({ now: new Date("2030-06-01T12:00:00Z") });
  const dated = { until: "date" };
  const { policy, rows } = sharing.share(5n, "until >= today", dated);
  const held = sharing.attributes({ until: "2030-06-01" }, dated);
  expect(policy).toBe("until >= 2030-06-01");
  expect(recombine(rows, sharing.coefficients(policy, held, dated)).equals(5n)).toBe(true);
  expect(() => sharing.coefficients("until >= today", held, dated)).toThrow(coded("POLICY_INVALID"));
});

test.each([
  ["POLICY_SYNTAX", () => sharing.share(1n, "")],
  ["POLICY_SYNTAX", () => sharing.coefficients("a and", ["a"])],
  ["POLICY_INVALID", () => sharing.share(1n, "true")],
  ["POLICY_INVALID", () => sharing.share(1n, "not a")],
  ["POLICY_INVALID", () => sharing.share(1n, "doctor", schema)],
  ["INVALID_ARGUMENT", () => sharing.share("a", Zr.random())],
  ["INVALID_ARGUMENT", () => sharing.share(1n, ["a"])],
  ["INVALID_ARGUMENT", () => sharing.share(1n, "nurse", { schema })],
  ["INVALID_ARGUMENT", () => sharing.share(1n, "a", undefined, { seed: 1 })],
  ["INVALID_ARGUMENT", () => sharing.share(1n, "a", { a: "flag", home: "location" })],
  ["INVALID_ARGUMENT", () => sharing.coefficients("a", { a: true })],
  ["INVALID_ARGUMENT", () => sharing.coefficients("a", ["a", 1])],
  ["INVALID_ARGUMENT", () => sharing.attributes({ ...values, level: 4 }, schema)],
  ["INVALID_ARGUMENT", () => sharing.attributes()],
  ["LIMIT_EXCEEDED", () => sharing.coefficients("a", Array(10_001).fill("a"))],
  ["LIMIT_EXCEEDED", () => sharing.share(1n, Array.from({ length: 313 }, (_, n) => `x${n} == 1`).join(" and "))],
])("%s: %s", (code, call) => {
  expect(call).toThrow(coded(code));
});
