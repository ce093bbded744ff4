/** Writes values into policy text so that they stay values. */

import { utf8 } from "../engine/bytes.js";
import { type AbkeError, invalidArgument } from "../engine/errors.js";

type Single = string | number | bigint | boolean | Date;

/**
 * What the `policy` template can write. An array is the list of an `in`.
 *
 * @example
 * const countries: PolicyValue = ["DE", "FR"];
 */
export type PolicyValue = Single | readonly Single[];

/** A quoted string, closed or not, a word, or one sign. */
const TOKEN = /"(?:[^"\\]|\\[\s\S]?)*(?<closed>")?|(?:\w|[^\s\p{ASCII}])+|\S/gu;

/** The tokens after which a quoted word is a value. Anywhere else it would be the name of a field. */
const BEFORE_VALUE = ["=", ":", "<", ">", "has", "between"];

/** Follows the text far enough to know what the next placeholder would be. */
class Position {
  last = "";
  isQuoted = false;
  isInList = false;
  takesText = false;
  #isInBetween = false;

  pass(text: string): void {
    for (const match of text.matchAll(TOKEN)) {
      const token = match[0].toLowerCase();
      const endsLowerBound = this.#isInBetween && token === "and";
      this.#isInBetween = token === "between" || (this.#isInBetween && !["and", "&"].includes(token));
      this.isQuoted = token.startsWith('"') && !match.groups?.closed;
      if (token === "(" || token === ")") this.isInList = token === "(" && this.last === "in";
      this.takesText = endsLowerBound || BEFORE_VALUE.includes(token) || (this.isInList && "(,".includes(token));
      this.last = token;
    }
  }
}

function refusal(index: number, problem: string): AbkeError {
  return invalidArgument(`Value ${index + 1} in the policy template ${problem}`);
}

function literal(value: unknown, index: number, takesText: boolean): string {
  if (typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (typeof value === "string") {
    if (!takesText) throw refusal(index, "is a string, so it must follow an operator. Elsewhere it would name a field");
    utf8(value, `Value ${index + 1} in the policy template`);
    return JSON.stringify(value);
  }
  if (typeof value === "number") {
    if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER))
      throw refusal(index, "must be finite, and a bigint if it is large");
    return String(value).includes("e") ? value.toFixed(20) : String(value);
  }
  if (Object.prototype.toString.call(value) === "[object Date]") {
    const date = new Date(Number(value));
    const year = date.getUTCFullYear();
    if (!(year >= 0 && year <= 9999)) throw refusal(index, "must be a valid Date with a four-digit year");
    return `${date.toISOString().slice(0, 19)}Z`;
  }
  throw refusal(index, "must be a string, a number, a bigint, a boolean, a Date, or an array of them after `in`");
}

function render(value: unknown, index: number, position: Position): string {
  if (!Array.isArray(value)) return literal(value, index, position.takesText);
  const isWholeList = position.last === "in";
  if (!isWholeList && !(position.isInList && position.takesText))
    throw refusal(index, "is an array, so it must follow `in`");
  if (value.length === 0) throw refusal(index, "is an empty array, but `in` needs at least one value");
  const items = Array.from(value, (item) => literal(item, index, true)).join(", ");
  return isWholeList ? `(${items})` : items;
}

/**
 * Builds policy text from values that may come from anyone. A value can never become syntax or name a field.
 *
 * A `Date` is written as a time. For a `date` field, give a string such as `"2030-01-31"`.
 *
 * @example
 * policy`email == ${address} and country in ${["DE", "FR"]} and clearance >= ${3}`;
 * @throws `INVALID_ARGUMENT` for a value of another type, and for a placeholder that stands inside quotes, touches
 * other text, or holds a string where a name would go.
 */
export function policy(strings: TemplateStringsArray, ...values: readonly PolicyValue[]): string {
  if (!Array.isArray(strings) || strings.length !== values.length + 1) {
    throw invalidArgument("policy is a template tag. Put the text in backticks straight after it, with no brackets");
  }
  if (strings.some((part) => typeof part !== "string")) {
    throw invalidArgument("The policy template has an escape that JavaScript cannot read. Write a backslash as \\\\");
  }
  const position = new Position();
  let text = "";
  for (const [index, value] of values.entries()) {
    const [before = "", after = ""] = strings.slice(index, index + 2);
    position.pass(before);
    if (position.isQuoted) throw refusal(index, "stands inside quotes. Remove them: the template adds its own");
    const isApartBefore = /[\s(,=<>:&|*]$/.test(before) || (before === "" && index === 0);
    const isApartAfter = /^[\s),&|*]/.test(after) || (after === "" && index === values.length - 1);
    if (!isApartBefore || !isApartAfter || /^[\s\u0085]*[.(]/.test(after)) {
      throw refusal(index, "touches other text. Each placeholder must be one whole value, with spaces around it");
    }
    const rendered = render(value, index, position);
    position.pass(Array.isArray(value) && position.last === "in" ? "(0)" : "0");
    // The space keeps a number after a colon from joining a time before it.
    text += before + (before.endsWith(":") ? " " : "") + rendered;
  }
  return text + strings.at(-1);
}
