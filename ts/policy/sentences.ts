/** A policy's tree in plain English, addressed to its holder. No condition is left out, or merged with another. */

import { idiom } from "./idioms.js";
import type { FieldTerm, Operator, PolicyTerm, PolicyTree, Test } from "./tree.js";
import { fieldName, listed, source, termWords } from "./words.js";

/** A statement, or a group of them of which `count` must hold. Every `not` has moved onto the statements. */
type Clause = string | { count: number; of: Clause[] };

/** For each comparison: its opposite, and its words for amounts and for dates. */
const COMPARISONS: Partial<Record<Operator, [Operator, string, string]>> = {
  "==": ["!=", "", ""],
  "!=": ["==", "not ", "not "],
  "<": [">=", "less than ", "before "],
  "<=": [">", "at most ", "no later than "],
  ">": ["<=", "more than ", "after "],
  ">=": ["<", "at least ", "no earlier than "],
};

function flagClause(field: FieldTerm, isSet: boolean): string {
  const name = fieldName(field.name);
  return `you are ${isSet ? "" : "not "}listed as ${/^[\u2068"]/.test(name) ? name : `"${name}"`}${source(field)}`;
}

function testClause(test: Test, isNegated: boolean, now: Date): string {
  const { left, right } = test;
  const opposite = isNegated ? COMPARISONS[test.operator]?.[0] : undefined;
  const operator = opposite ?? test.operator;
  const denies = isNegated && !opposite;
  const [first] = right as [PolicyTerm];

  if (left.type === "field") {
    if (first.type === "boolean" && /^[=!]=$/.test(operator))
      return flagClause(left, first.value === (operator === "=="));
    const everyday = idiom(left, operator, right, { isNegated: denies, now });
    if (everyday) return everyday + source(left);
  }
  const [subject, objects, not] = [termWords(left), right.map(termWords), denies ? "not " : ""];
  if (operator === "has") return `${objects} is ${not}among ${subject}`;
  if (operator === "in") return `${subject} is ${not}${listed(objects, "or")}`;
  if (operator === "between") return `${subject} is ${not}from ${objects.join(" to ")}`;
  const isDated = [left, first].some(({ type }) => type === "date" || type === "time" || type === "clock");
  return `${subject} is ${COMPARISONS[operator]?.[isDated ? 2 : 1]}${objects}`;
}

function clauseOf(tree: PolicyTree, isNegated: boolean, now: Date): Clause {
  switch (tree.type) {
    case "constant":
      return tree.value === isNegated ? "something impossible is true" : "you hold a valid credential";
    case "flag":
      return flagClause(tree.field, !isNegated);
    case "test":
      return testClause(tree, isNegated, now);
    case "not":
      return clauseOf(tree.of, !isNegated, now);
    default: {
      const of = tree.of.map((each) => clauseOf(each, isNegated, now));
      const count = tree.type === "threshold" ? tree.count : tree.type === "or" ? 1 : of.length;
      // Fewer than k of n hold just when at least n - k + 1 of them fail.
      return { count: isNegated ? of.length - count + 1 : count, of };
    }
  }
}

/** The parts that must all hold. */
function partsOf(clause: Clause): Clause[] {
  return typeof clause !== "string" && clause.count === clause.of.length ? clause.of.flatMap(partsOf) : [clause];
}

/** A group inside another is always in brackets, so that `and` and `or` cannot be read two ways. */
function wording(clause: Clause): string {
  if (typeof clause === "string") return clause;
  const { count, of } = clause;
  if (of.length === 1) return wording(of[0] as Clause);
  const parts = of.map((each) => (typeof each === "string" ? each : `(${wording(each)})`));
  if (count > 1 && count < of.length) return `at least ${count} of these are true: ${parts.join("; ")}`;
  const shortened = parts.map((part, index) =>
    parts[index - 1]?.startsWith("you ") ? part.replace(/^you /, "") : part,
  );
  return shortened.join(count === 1 ? ", or " : ", and ");
}

export function sentencesOf(tree: PolicyTree, now: Date): { sentences: string[]; summary: string } {
  const parts = partsOf(clauseOf(tree, false, now));
  const sentence = (part: Clause): string =>
    `${wording(part).replace(/^(?=you|the |at least |something )./, (first) => first.toUpperCase())}.`;
  return { sentences: parts.map(sentence), summary: `that ${wording({ count: parts.length, of: parts })}` };
}
