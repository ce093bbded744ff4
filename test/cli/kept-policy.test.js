import { describePolicy, Policy } from "abke/abe";
import fc from "fast-check";
import { expect, test } from "vitest";
import { conjunctsOf, withoutImplied, withValuesQuoted } from "../../dist/cli/kept-policy.js";

const TODAY = "2030-06-15";

test.each([
  ["nurse and staff != 3 and staff not in (3, 17)", "staff not in (17, 3, 9)", "nurse"],
  ["nurse and until >= 2030-06-15 and cleared", "cleared and until >= today", "nurse"],
  ["cleared", "cleared", "cleared"],
])("%s under %s is kept as %s", (policy, clause, kept) => {
  expect(withoutImplied(policy, clause, TODAY)).toBe(kept);
});

test.each([
  ["nurse and staff not in (3, 17)", "staff not in (17, 9)"],
  ["nurse and ward != 3", "staff != 3"],
  ["nurse and until >= 2030-06-16", "until >= today"],
  ["nurse and until > 2030-06-15", "until >= today"],
  ["nurse and cleared or doctor and cleared", "cleared"],
  ["nurse and cleared", "cleared and on_duty or doctor"],
  ["nurse and (doctor or on_duty and cleared and awake)", "cleared"],
  ['nurse and name == "a \\" and cleared and b"', "cleared"],
  ["nurse and level between 1 and 4", "ward between 2 and 4"],
])("%s under %s is kept whole", (policy, clause) => {
  expect(withoutImplied(policy, clause, TODAY)).toBe(policy);
});

test("a policy is cut just where the parser's tree has its outermost and", async () => {
  const schema = { a: "flag", "b and c": "flag", name: "text", n: { type: "uint", bits: 2 }, born: "date" };
  const leaf = fc.constantFrom(
    "a",
    '"b and c"',
    "n between 1 and 2",
    "born not between 2000-01-01 and today - 1 day",
    "n not in (1, 2)",
    ...['") or (', "between", "and \\"].map((text) => `name == ${JSON.stringify(text)}`),
  );
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof({ maxDepth: 3 }, leaf, tie("joined"), tie("joined")),
    joined: fc
      .tuple(fc.array(tie("term"), { minLength: 2, maxLength: 3 }), fc.nat(4))
      .map(([terms, form]) =>
        form ? `${form === 1 ? "not " : ""}(${terms.join(form === 2 ? " or " : " and ")})` : `2 of (${terms})`,
      ),
  }));
  const treeOf = async (text) => (await describePolicy(text)).tree;
  const agrees = fc.asyncProperty(term, async (written) => {
    const policy = String(await Policy.parse(written, schema));
    const tree = await treeOf(policy);
    expect(await Promise.all(conjunctsOf(policy).map(treeOf))).toEqual(tree.type === "and" ? tree.of : [tree]);
  });
  await fc.assert(agrees, { seed: 17, numRuns: 200 });
});

test("with the clause, what is kept admits just the keys that the whole policy does", async () => {
  const schema = { a: "flag", b: "flag", n: { type: "uint", bits: 2 } };
  const leaf = fc.constantFrom(
    "a",
    "b",
    "not a",
    "n != 1",
    "n not in (1, 2)",
    "n not in (3, 2, 1)",
    "n between 1 and 2",
  );
  const join = (of) =>
    fc
      .tuple(fc.array(of, { minLength: 1, maxLength: 3 }), fc.constantFrom(" and ", " and ", " or "))
      .map(([terms, word]) => `(${terms.join(word)})`);
  const holder = fc.record({ a: fc.boolean(), b: fc.boolean(), n: fc.nat(3) });
  const canonical = async (text) => String(await Policy.parse(text, schema));
  let shortened = 0;
  const agrees = fc.asyncProperty(join(join(leaf)), join(leaf), holder, async (written, required, values) => {
    const [policy, clause] = [await canonical(written), await canonical(required)];
    const kept = withoutImplied(policy, clause, TODAY);
    shortened += Number(kept !== policy);
    const admits = async (text) =>
      (await (await Policy.parse(`(${text}) and (${clause})`, schema)).explain(values)).satisfied;
    expect(await admits(kept)).toBe(await admits(policy));
  });
  await fc.assert(agrees, { seed: 17, numRuns: 300 });
  expect(shortened).toBeGreaterThan(10);
});

test.each([
  ["dept == legal and legal", 'dept == "legal" and legal'],
  [
    '(legal or dept not in (icu, legal, "a, legal")) and dept != legal',
    '(legal or dept not in (icu, "legal", "a, legal")) and dept != "legal"',
  ],
  ['dept == "dept == legal" and 3 == level', 'dept == "dept == legal" and 3 == level'],
])("values that are fields of the new authority are quoted in %s", (policy, quoted) => {
  expect(withValuesQuoted(policy, { dept: "text", legal: "flag", level: "uint" })).toBe(quoted);
});
