/** Whether a question could single its holder out. It goes by the policy alone, so it is a guess. */

import { DAY_MS } from "../../engine/clock.js";
import type { Credential, PolicyTerm, PolicyTree } from "../../index.js";
import type { FieldTerm, Test } from "../../policy/tree.js";

/** Two bounds on one field that are this close leave few people between them. */
const NARROW_MS = 92 * DAY_MS;
const NARROW_NUMBERS = 10;
/** A smaller number is more often a level or a count than something of one person's own. */
const LARGE_NUMBER = 1000;
const NEAR_METRES = 1000;

const IDENTIFYING =
  /(name|mail|phone|address|passport|serial|number|iban)|(^|[^a-z])(id|uid|ssn|nr|no|mobile|street|zip|postcode)($|[^a-z])/;

export function testsOf(tree: PolicyTree): Test[] {
  if (tree.type === "test") return [tree];
  return "of" in tree ? [tree.of].flat().flatMap(testsOf) : [];
}

function leavesOf(term: PolicyTerm): PolicyTerm[] {
  return "of" in term ? [term.of].flat().flatMap(leavesOf) : [term];
}

function isIdentifying({ name }: FieldTerm): boolean {
  return IDENTIFYING.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase());
}

/** Where a literal lies, and how near another must be to pin a value down. A date may be written in quotes. */
function boundOf(term: PolicyTerm): { at: number; reach: number } | undefined {
  if (term.type === "number") {
    const at = Math.abs(Number(term.value.replace("-", "")));
    return at >= LARGE_NUMBER ? { at, reach: NARROW_NUMBERS } : undefined;
  }
  const isDated = term.type === "date" || term.type === "time" || term.type === "text";
  return isDated ? { at: Date.parse(term.value), reach: NARROW_MS } : undefined;
}

function pinpoints(term: PolicyTerm, isEquality: boolean): boolean {
  if (term.type === "length") return Number(term.value) * (term.unit === "km" ? 1000 : 1) <= NEAR_METRES;
  return isEquality && boundOf(term) !== undefined;
}

/**
 * The fields that a question tests for one exact value, or nearly. `!=` and `not` count as well, since a site that
 * is refused learns something too.
 */
export function tellingFields(tree: PolicyTree): string[] {
  const telling = new Set<string>();
  const bounds = new Map<string, { at: number; reach: number }[]>();
  for (const { left, operator, right } of testsOf(tree)) {
    const leaves = [left, ...right].flatMap(leavesOf);
    // In `18 <= age`, the bare word can only be a field.
    const words = leavesOf(left).some(({ type }) => type === "field")
      ? []
      : leaves.filter(({ type }) => type === "word");
    const fields = leaves.flatMap((leaf): FieldTerm[] => {
      if (leaf.type === "word" && words.length) return [{ type: "field", name: leaf.value }];
      return leaf.type === "field" ? [leaf] : [];
    });
    const literals = leaves.filter(({ type }) => type !== "field" && (type !== "word" || !words.length));
    if (!literals.length || operator === "has") continue;

    const isExact = literals.some((literal) => pinpoints(literal, /^([=!]=|in)$/.test(operator)));
    const limits = literals.flatMap((literal) => boundOf(literal) ?? []);
    for (const field of new Map(fields.map((each) => [each.name, each])).values()) {
      if (isExact || isIdentifying(field)) telling.add(field.name);
      const known = bounds.get(field.name) ?? [];
      // A sum of many fields and many numbers must not cost their product.
      for (const limit of limits.slice(0, 2)) known.push(limit);
      bounds.set(field.name, known);
    }
  }
  for (const [name, limits] of bounds) {
    const sorted = limits.sort((a, b) => a.at - b.at);
    if (sorted.some(({ at, reach }, index) => at - (sorted[index - 1]?.at ?? -Infinity) <= reach)) telling.add(name);
  }
  return [...telling];
}

/**
 * Whether a text field is tested against a value with no quotes. That passes for a choice from a list, and so escapes
 * the warning. No honest server writes it so, but only a credential's schema can tell.
 */
export function hidesExactText(tree: PolicyTree, { issuer: { name, schema } }: Credential): boolean {
  return testsOf(tree).some(({ left, right }) => {
    if (left.type !== "field" || (left.issuer ?? name) !== name || !Object.hasOwn(schema, left.name)) return false;
    const type = schema[left.name];
    if ((typeof type === "string" ? type : type?.type) !== "text") return false;
    return right.some((term) => term.type === "number" || (term.type === "word" && !Object.hasOwn(schema, term.value)));
  });
}
