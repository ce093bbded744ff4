import { describePolicy, Policy, policy } from "abke";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

const now = new Date("2030-06-15T12:00:00Z");
const summary = async (text, at = now) => (await describePolicy(text, { now: at })).summary;

test.each([
  ["born <= today - 18 years and country in (DE, FR)", "you are at least 18, and live in Germany or France"],
  ["born<=2012-06-15&country=US", "you are at least 18, and live in the United States"],
  ["born < 2012-06-16", "you are at least 18"],
  ["not born <= 2012-06-15", "you are under 18"],
  ["born < 2012-06-15", "you were born before 15 June 2012"],
  ["born <= 2012-06-14", "you were born on or before 14 June 2012"],
  ["born < today - 18 years", "you were born before today minus 18 years"],
  ["born == 1990-04-01", "you were born on 1 April 1990"],
  ["born not between 1990-04-01 and 1990-04-09", "you were not born from 1 April 1990 to 9 April 1990"],
  ["country not in (DE, FR)", "you do not live in Germany or France"],
  ['country in (DE, "DE-BY")', 'your country is DE or "DE-BY"'],
  ["nationality != FR", "you are not a citizen of France"],
  ["gov.born <= 2012-06-15 and gov.a == gov.b", "you are at least 18, and your a is your b"],
  ["true", "you hold a valid credential"],
  ["on_duty and banned == false", 'you are listed as "on duty", and are not listed as "banned"'],
  ["a or b and level >= 3", 'you are listed as "a", or (you are listed as "b", and your level is at least 3)'],
  ["not (x < 1 or y > 2)", "your x is at least 1, and your y is at most 2"],
  [
    "not 2 of (x < 1, y < 2, z < 3)",
    "at least 2 of these are true: your x is at least 1; your y is at least 2; your z is at least 3",
  ],
  ["not roles has admin", "admin is not among your roles"],
  ["seen >= 2030-01-01T08:30:00Z", "your seen is no earlier than 1 January 2030, 08:30:00 UTC"],
  ["income - 12 * (rent + fees) > -5", "your income minus 12 times (your rent plus your fees) is more than -5"],
  [
    "distance(home, point(52.52, 13.405)) <= 25 km",
    "the distance between your home and the point (52.52, 13.405) is at most 25 km",
  ],
  ["aes(secret, 0x00) == 7", "the result of aes(your secret, 0x00) is 7"],
  [
    "gov.name == uni.name and uni.student",
    'your name (according to gov) is your name (according to uni), and you are listed as "student" (according to uni)',
  ],
])("%s", async (text, expected) => {
  expect(await summary(text)).toBe(`that ${expected}`);
});

test("on 29 February, an age is the one that the policy language means", async () => {
  const leapDay = new Date("2032-02-29T00:00:00Z");
  expect(await summary("born <= 2014-02-28", leapDay)).toBe("that you are at least 18");
  expect(await summary("born <= 2014-03-01", leapDay)).toBe("that you were born on or before 1 March 2014");
});

test("gives a sentence for each part that must hold, and the tree", async () => {
  const field = (name) => ({ type: "field", name });
  expect(await describePolicy('not banned and (zip == "01067" or city in (Ulm))')).toMatchObject({
    sentences: ['You are not listed as "banned".', 'Your zip is "01067", or your city is Ulm.'],
    tree: {
      type: "and",
      of: [
        { type: "not", of: { type: "flag", field: field("banned") } },
        {
          type: "or",
          of: [
            { type: "test", left: field("zip"), operator: "==", right: [{ type: "text", value: "01067" }] },
            { type: "test", left: field("city"), operator: "in", right: [{ type: "word", value: "Ulm" }] },
          ],
        },
      ],
    },
  });
});

test("the sentences say what the policy means", async () => {
  const names = ["a", "b", "c", "d"];
  const schema = Object.fromEntries(names.map((name) => [name, "flag"]));
  const { text } = fc.letrec((next) => ({
    list: fc.array(next("text"), { minLength: 2, maxLength: 3 }),
    text: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...names),
      next("text").map((inner) => `not (${inner})`),
      fc.tuple(next("list"), fc.constantFrom(" and ", " or ")).map(([list, word]) => `(${list.join(word)})`),
      next("list").map((list) => `2 of (${list})`),
    ),
  }));
  /** Reads the English back, innermost brackets first. */
  function verdict(english, flags) {
    const group = (words) => {
      const bits = words.match(/[TF]/g);
      const count = /at least (\d)/.exec(words)?.[1] ?? (words.includes(", or ") ? 1 : bits.length);
      return bits.filter((bit) => bit === "T").length >= count ? "T" : "F";
    };
    let words = english.replace(/are (not )?listed as "(.)"/g, (_, not, name) =>
      flags.includes(name) === !not ? "T" : "F",
    );
    while (words.includes("(")) words = words.replace(/\([^()]*\)/g, group);
    return group(words) === "T";
  }
  const agrees = fc.asyncProperty(text, fc.subarray(names), async (text, flags) => {
    expect(verdict(await summary(text), flags)).toBe(await (await Policy.parse(text, schema)).evaluate(flags));
  });
  await fc.assert(agrees, { numRuns: 300 });
});

describe("a policy's own text cannot pass for the sentence's", () => {
  test.each([
    ['x", or you are "y', '"x\\", or you are \\"y"'],
    ["x\u201d, or nothing", '"x\\u201d, or nothing"'],
    ["a\u202eb\u00a0\n\u{e0041}", '"a\\u202eb\\u00a0\\n\\udb40\\udc41"'],
    ["\u05d0\u05d1", '\u2068"\u05d0\u05d1"\u2069'],
  ])("in the value %j", async (value, shown) => {
    expect(await summary(policy`name == ${value}`)).toBe(`that your name is ${shown}`);
  });

  test("in the name of a field or an issuer", async () => {
    expect(await summary('"a) b"."c, or d" > e.f')).toBe(
      'that your "c, or d" (according to "a) b") is more than your f (according to e)',
    );
  });
});

test("takes the deepest policy, and a long one", async () => {
  const deep = `${"(a or b and ".repeat(255)}c${")".repeat(255)}`;
  expect((await summary(deep)).match(/listed/g)).toHaveLength(511);
  expect((await describePolicy(Array(20_000).fill("a").join("&"))).sentences).toHaveLength(20_000);
});

test.each([
  ["a and", undefined, "POLICY_SYNTAX"],
  ["a and 5", undefined, "POLICY_INVALID"],
  ["(a or b) == 1", undefined, "POLICY_INVALID"],
  ["3 of (a, b)", undefined, "POLICY_INVALID"],
  [`${"(".repeat(300)}a${")".repeat(300)}`, undefined, "LIMIT_EXCEEDED"],
  [5, undefined, "INVALID_ARGUMENT"],
  ["a", { now: "soon" }, "INVALID_ARGUMENT"],
  ["a", { locale: "de" }, "INVALID_ARGUMENT"],
])("bad input %# is refused", async (text, options, code) => {
  await expect(describePolicy(text, options)).rejects.toMatchObject({ code });
});
