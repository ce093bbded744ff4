/** A policy as data, read with no schema. */

import { AbkeError } from "../engine/errors.js";
import type { Outline } from "../engine/operations/policy.js";

export type Operator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "between" | "has";

export interface FieldTerm {
  type: "field";
  name: string;
  issuer?: string;
}

/**
 * Something in a policy that has a value. A `word` is a bare word on the right of an operator, which is a field if
 * the schema has one of that name, and otherwise a value. Numbers are strings, since they may have any size.
 *
 * @example
 * const term: PolicyTerm = { type: "date", value: "2008-04-01" };
 */
export type PolicyTerm =
  | FieldTerm
  | { type: "word" | "text" | "number" | "date" | "time"; value: string }
  | { type: "boolean"; value: boolean }
  | { type: "length"; value: string; unit: "m" | "km" }
  | { type: "clock"; base: "today" | "now"; steps: { count: number; unit: string }[] }
  | { type: "sum" | "product"; of: PolicyTerm[] }
  | { type: "negative"; of: PolicyTerm }
  | { type: "call"; name: string; of: PolicyTerm[] };

export interface Test {
  type: "test";
  left: PolicyTerm;
  operator: Operator;
  /** One term, or the two ends of a `between`, or the list of an `in`. */
  right: PolicyTerm[];
}

/**
 * A policy's conditions, and the logic that joins them.
 *
 * @example
 * const tree: PolicyTree = { type: "not", of: { type: "flag", field: { type: "field", name: "banned" } } };
 */
export type PolicyTree =
  | Test
  | { type: "flag"; field: FieldTerm }
  | { type: "constant"; value: boolean }
  | { type: "not"; of: PolicyTree }
  | { type: "and" | "or"; of: PolicyTree[] }
  | { type: "threshold"; count: number; of: PolicyTree[] };

interface Node {
  kind: string;
  text: string;
  children: Node[];
}

function misplaced(what: string): AbkeError {
  return new AbkeError("POLICY_INVALID", `The policy has ${what}`);
}

/** A quoted word is a field on the left of an operator, and text on its right. */
function term({ kind, text, children }: Node, onRight: boolean): PolicyTerm {
  const [first] = children as [Node];
  const inner = (): PolicyTerm[] => children.map((child) => term(child, false));
  switch (kind) {
    case "issuer":
      return { type: "field", name: first.text, issuer: text };
    case "word":
    case "quoted":
      return onRight ? { type: kind === "word" ? kind : "text", value: text } : { type: "field", name: text };
    case "number":
    case "date":
    case "time":
      return { type: kind, value: text };
    case "boolean":
      return { type: kind, value: text === "true" };
    case "m":
    case "km":
      return { type: "length", value: text, unit: kind };
    case "clock": {
      const steps = children.map((step) => ({ count: Number(step.text), unit: step.kind }));
      return { type: kind, base: text as "today" | "now", steps };
    }
    case "sum":
    case "product":
      return children.length === 1 ? term(first, false) : { type: kind, of: inner() };
    case "negative":
      return { type: kind, of: term(first, false) };
    case "call":
      return { type: kind, name: text, of: inner() };
    default:
      throw misplaced("a condition where a value is needed");
  }
}

function condition(node: Node): PolicyTree {
  const { kind, text, children } = node;
  const [first, ...others] = children as [Node, ...Node[]];
  switch (kind) {
    case "boolean":
      return { type: "constant", value: text === "true" };
    case "not":
      return { type: kind, of: condition(first) };
    case "and":
    case "or":
      return { type: kind, of: children.map(condition) };
    case "threshold": {
      const count = Number(text);
      if (Number.isInteger(count) && count >= 1 && count <= children.length) {
        return { type: kind, count, of: children.map(condition) };
      }
      throw misplaced("a number before `of` that is not from 1 to the number of terms");
    }
    case "test": {
      const right = others.map((other) => term(other, true));
      return { type: kind, left: term(first, false), operator: text as Operator, right };
    }
    default: {
      const field = term(node, false);
      if (field.type === "field") return { type: "flag", field };
      throw misplaced("a value where a condition is needed");
    }
  }
}

export function treeOf(outline: Outline): PolicyTree {
  let next = 0;
  function read(): Node {
    const [kind, text, length] = outline[next++] as Outline[number];
    return { kind, text, children: Array.from({ length }, read) };
  }
  return condition(read());
}
