/** Everyday words for the fields that most issuers have: a birth date, a country and a nationality. */

import { DAY_MS } from "../engine/clock.js";
import type { FieldTerm, Operator, PolicyTerm } from "./tree.js";
import { listed, termWords } from "./words.js";

const BIRTH_DATE = /^(born|dob|birth_?date|birthday|date_?of_?birth)$/i;
const RESIDENCE = /^(country|residence|country_?of_?residence)$/i;
const NATIONALITY = /^(nationality|citizenship)$/i;

const BORN: Partial<Record<Operator, string>> = {
  "==": "on",
  "!=": "on another day than",
  "<": "before",
  "<=": "on or before",
  ">": "after",
  ">=": "on or after",
};

/** The age of those born on `day`, if it is exactly a whole number of years before `today`. */
function wholeYears(day: Date, today: Date): number | undefined {
  const years = today.getUTCFullYear() - day.getUTCFullYear();
  const month = today.getUTCMonth();
  // As in `today - 18 years`, a day that the month lacks becomes its last.
  const lastOfMonth = new Date(Date.UTC(day.getUTCFullYear(), month + 1, 0)).getUTCDate();
  const isAnniversary = day.getUTCMonth() === month && day.getUTCDate() === Math.min(today.getUTCDate(), lastOfMonth);
  return isAnniversary ? years : undefined;
}

/** The age that divides those who pass from those who fail, if a birthday does so exactly. */
function ageLimit(operator: Operator, bound: PolicyTerm, now: Date): number | undefined {
  const includesBound = operator === "<=" || operator === ">";
  if (bound.type === "date") return wholeYears(new Date(Date.parse(bound.value) - (includesBound ? 0 : DAY_MS)), now);
  const [step, more] = bound.type === "clock" && includesBound ? bound.steps : [];
  return step?.unit === "year" && !more ? -step.count : undefined;
}

function birth(operator: Operator, bound: PolicyTerm, now: Date): string | undefined {
  const age = /^[<>]/.test(operator) ? ageLimit(operator, bound, now) : undefined;
  if (age !== undefined && age > 0) return `you are ${operator.startsWith("<") ? "at least" : "under"} ${age}`;
  const isDay = bound.type === "date" || bound.type === "clock";
  return isDay && BORN[operator] ? `you were born ${BORN[operator]} ${termWords(bound)}` : undefined;
}

/** The countries' names, if every term is a known two-letter code. */
function countries(terms: readonly PolicyTerm[]): string | undefined {
  const regions = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  const names: string[] = [];
  for (const term of terms) {
    const isCode = (term.type === "word" || term.type === "text") && /^[A-Z]{2}$/.test(term.value);
    const name = isCode && regions.of(term.value);
    if (!name) return undefined;
    names.push(/^(United|European|Netherlands|Philippines)|(Islands|Republic)$/.test(name) ? `the ${name}` : name);
  }
  return listed(names, "or");
}

/** The everyday way to say a test of one field, if there is one. `isNegated` is for `in` and `between`. */
export function idiom(
  { name }: FieldTerm,
  operator: Operator,
  right: readonly PolicyTerm[],
  context: { isNegated: boolean; now: Date },
): string | undefined {
  if (BIRTH_DATE.test(name)) {
    const [bound, end] = right as [PolicyTerm, PolicyTerm];
    if (operator !== "between") return birth(operator, bound, context.now);
    const isDates = bound.type === "date" && end.type === "date";
    return isDates
      ? `you were ${context.isNegated ? "not " : ""}born from ${termWords(bound)} to ${termWords(end)}`
      : undefined;
  }
  const isResidence = RESIDENCE.test(name);
  const places = (isResidence || NATIONALITY.test(name)) && /^([=!]=|in)$/.test(operator) && countries(right);
  if (!places) return undefined;
  const denies = context.isNegated || operator === "!=";
  if (isResidence) return `you ${denies ? "do not " : ""}live in ${places}`;
  return `you are ${denies ? "not " : ""}a citizen of ${places}`;
}
