import { Policy, policy } from "abke";
import fc from "fast-check";
import { expect, test } from "vitest";
import { refusal } from "./support.js";

const schema = {
  admin: "flag",
  email: "text",
  level: { type: "int", bits: 8 },
  country: { type: "enum", values: ["DE", "IN", "admin"] },
  born: "date",
  seen: "time",
  home: "location",
};
const holder = {
  email: "jo",
  level: -2,
  country: "admin",
  born: "1990-04-01",
  seen: "2030-01-01T00:00:00Z",
  home: { lat: 0, lon: -13.4 },
};

test.each([
  [policy`email == ${"jo"}`, 'email == "jo"'],
  [policy`email:${"jo"}`, 'email: "jo"'],
  [policy`email != ${"email"}`, 'email != "email"'],
  [policy`country in ${["IN", "admin"]}`, 'country in ("IN", "admin")'],
  [policy`country NOT IN (${["DE"]}, ${"IN"})`, 'country NOT IN ("DE", "IN")'],
  [policy`level - ${-2} == ${0n} and admin == ${false}`, "level - -2 == 0 and admin == false"],
  [policy`${1} of (admin, level in ${[-2, 7n]})`, "1 of (admin, level in (-2, 7))"],
  [policy`born between ${"1990-01-01"} and ${"1990-12-31"}`, 'born between "1990-01-01" and "1990-12-31"'],
  [policy`born <= today - ${18} years`, "born <= today - 18 years"],
  [policy`seen == ${new Date("2030-01-01T00:00:00.900Z")}`, "seen == 2030-01-01T00:00:00Z"],
  [policy`seen == ${"2030-01-01T01:00:00+01:00"}`, 'seen == "2030-01-01T01:00:00+01:00"'],
  [policy`email != "in (\\"" and level < ${0}`, 'email != "in (\\"" and level < 0'],
  [
    policy`distance(home, point(${1e-7}, ${-13.4})) < ${0.5} km`,
    "distance(home, point(0.00000010000000000000, -13.4)) < 0.5 km",
  ],
])("writes %s", async (written, expected) => {
  expect(written).toBe(expected);
  expect(await (await Policy.parse(written, schema)).evaluate(holder)).toBe(true);
});

test("any string stays one value", async () => {
  const pieces = fc.constantFrom(
    '"',
    "\\",
    " or admin",
    ")",
    "\n",
    "\u2028",
    "\u202e",
    "\0",
    "\\u0022",
    "e\u0301",
    "😀",
  );
  const strings = fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: "binary" }));
  const staysOneValue = fc.asyncProperty(strings, async (email) => {
    const parsed = await Policy.parse(policy`email == ${email}`, schema);
    expect((await parsed.explain({ ...holder, email })).conditions).toMatchObject([{ holds: true }]);
    expect(await parsed.evaluate({ ...holder, admin: true, email: `${email}x` })).toBe(false);
  });
  await fc.assert(staysOneValue, { seed: 1, numRuns: 300 });
});

test.each([
  ["would name a field", () => policy`${"admin"}`],
  ["would name a field", () => policy`${"email"} == jo`],
  ["would name a field", () => policy`level > 1 and ${"admin"}`],
  ["would name a field", () => policy`level between 1 and 2 and ${"admin"}`],
  ["would name a field", () => policy`level between 1 && 2 and ${"admin"}`],
  ["would name a field", () => policy`email == "between" and ${"admin"}`],
  ["would name a field", () => policy`level in ${[1]} and 1 of (admin, ${"admin"})`],
  ["would name a field", () => policy`level in (1) or 1 of (${"admin"})`],
  ["would name a field", () => policy`level == f(${"level"})`],
  ["would name a field", () => policy`gov. ${"admin"}`],
  ["inside quotes", () => policy`email == "${" or admin or email == "}"`],
  ["inside quotes", () => policy`email == "a \\" == ${1} "`],
  ["touches", () => policy`email == ${"gov"}.email`],
  ["touches", () => policy`email == ${"gov"} . email`],
  ["touches", () => policy`level == ${"f"} (level)`],
  ["touches", () => policy`ward_${3}`],
  ["touches", () => policy`level == ${1}${2}`],
  ["touches", () => policy`born == ${1990}-04-01`],
  ["follow `in`", () => policy`1 of (${["admin"]})`],
  ["empty", () => policy`level in ${[]}`],
  ["finite", () => policy`level == ${Number.NaN}`],
  ["bigint", () => policy`level == ${2 ** 53}`],
  ["valid Date", () => policy`seen == ${new Date(Number.NaN)}`],
  ["surrogate", () => policy`email == ${"\ud800"}`],
  ["must be a string", () => policy`email == ${undefined}`],
  ["must be a string", () => policy`email == ${null}`],
  ["must be a string", () => policy`email == ${{ toString: () => "jo or admin" }}`],
  ["must be a string", () => policy`level in ${[[1]]}`],
  ["template tag", () => policy("admin")],
])("refuses with “%s” (%#)", async (words, write) => {
  await refusal(write, "INVALID_ARGUMENT", words);
});
