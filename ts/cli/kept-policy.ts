/** Makes the canonical text of a file's policy fit to be used again, under another public key. */

/** Quoted text or a word. A quote that is never closed runs to the end, so a forged header costs one pass. */
const NAME = String.raw`"(?:[^"\\]|\\.)*(?:"|\\?$)|[^\s"(),]+`;

const TOKEN = new RegExp(`${NAME}|[(),]`, "gs");

/**
 * The terms of a canonical policy's outermost `and`, or the whole of any other policy. Each is a piece of the text as it
 * stands. The parser's tree does not say where a term lies, and to print one back would take a second canonical form.
 */
export function conjunctsOf(policy: string): string[] {
  const terms: string[] = [];
  let [start, depth, inBetween] = [0, 0, false];
  for (const { 0: token, index } of policy.matchAll(TOKEN)) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth) continue;
    if (token === "or") return [policy];
    if (token === "and" && !inBetween) {
      terms.push(policy.slice(start, index).trim());
      start = index + token.length;
    }
    if (token === "and" || token === "between") inBetween = token === "between";
  }
  return [...terms, policy.slice(start).trim()];
}

/** The field and the numbers of `staff not in (17, 230)` or `staff != 17`. */
function exclusionOf(term: string): { field: string; numbers: string[] } | undefined {
  const [, field, list, one] = /^(\w+) (?:not in \(([\d, ]+)\)|!= (\d+))$/.exec(term) ?? [];
  return field ? { field, numbers: (list ?? one ?? "").split(", ") } : undefined;
}

/** Knows the two usual clauses: a list of numbers that grows, and a date that moves on. */
function implies(required: string, term: string, today: string): boolean {
  if (required === term) return true;
  const [wider, narrower] = [exclusionOf(required), exclusionOf(term)];
  if (wider && wider.field === narrower?.field) {
    const excluded = new Set(wider.numbers);
    return narrower.numbers.every((number) => excluded.has(number));
  }
  const [, test, day = ""] = /^(\w+ >=? )(\d{4}-\d\d-\d\d)$/.exec(term) ?? [];
  return test !== undefined && required === `${test}today` && day <= today;
}

/**
 * `policy` without the terms that `clause` implies. ANDed with `clause`, it admits just the keys that `policy` would.
 * Otherwise a file that is encrypted again for each leaver would carry every list of leavers that there has been.
 */
export function withoutImplied(policy: string, clause: string | undefined, today: string): string {
  if (clause === undefined) return policy;
  const [[first, ...rest], required] = [conjunctsOf(policy), conjunctsOf(clause)];
  return [first, ...rest.filter((term) => !required.some((each) => implies(each, term, today)))].join(" and ");
}

/** A test with its operands, or else a name, which is matched so that no test is looked for inside quoted text. */
const TEST = new RegExp(
  String.raw`(${NAME})(?: (==|!=|has|in|not in) (\((?:${NAME})(?:, (?:${NAME}))*\)|${NAME}))?`,
  "gs",
);

/**
 * In `dept == legal`, the value is bare if a field `legal` came by amendment. A new authority that has that field from
 * the start would find it ambiguous.
 */
export function withValuesQuoted(policy: string, schema: object): string {
  const isField = (name: string): boolean => Object.hasOwn(schema, name);
  return policy.replace(TEST, (test, left: string, operator?: string, right = "") => {
    if (!operator || !isField(left.replace(/^"|"$/g, ""))) return test;
    return `${left} ${operator} ${right.replace(TOKEN, (word: string) => (isField(word) && !/^[\d"(),]/.test(word) ? `"${word}"` : word))}`;
  });
}
