/** Names, values and terms in English. Whoever wrote them may be hostile, so none can pass for our own words. */

import type { FieldTerm, PolicyTerm } from "./tree.js";

/** What cannot be seen, what moves the text around it, and what could pass for a closing quote. */
const DECEPTIVE =
  /(?! )[\p{C}\p{Z}\p{DI}\u2800\u02ba\u02dd\u02ee\u05f4\u201c-\u201f\u2033\u2036\u3003\u301d-\u301f\uff02]/gu;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Text in quotes, with JSON's escapes. Right-to-left text is isolated, or it would reorder the numbers beside it. */
export function quoted(text: string): string {
  const escaped = JSON.stringify(text).replace(DECEPTIVE, (character) =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
  return RIGHT_TO_LEFT.test(text) ? `\u2068${escaped}\u2069` : escaped;
}

/** A single word as it is, and anything else in quotes. */
export function named(name: string): string {
  const inQuotes = quoted(name);
  return /^"[\p{L}\p{N}_]+"$/u.test(inQuotes) ? name : inQuotes;
}

/** `a`, `a or b`, `a, b or c`. */
export function listed(items: readonly string[], word: string): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} ${word} ${items.at(-1)}` : items.join("");
}

/** A date, or a time in UTC. */
export function dateWords(iso: string): string {
  const day = new Date(iso).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
  return iso.length > 10 ? `${day}, ${iso.slice(11, 19)} UTC` : day;
}

export function fieldName(name: string): string {
  if (name === "born") return "birth date";
  return named(name) === name ? name.replace(/(?<=[^_])_(?=[^_])/g, " ") : quoted(name);
}

export function source({ issuer }: FieldTerm): string {
  return issuer === undefined ? "" : ` (according to ${named(issuer)})`;
}

function operand(term: PolicyTerm): string {
  return term.type === "sum" ? `(${termWords(term)})` : termWords(term);
}

export function termWords(term: PolicyTerm): string {
  switch (term.type) {
    case "field":
      return `your ${fieldName(term.name)}${source(term)}`;
    case "word":
      return named(term.value);
    case "text":
      return quoted(term.value);
    case "date":
    case "time":
      return dateWords(term.value);
    case "length":
      return `${term.value} ${term.unit}`;
    case "clock": {
      const steps = term.steps.map(({ count, unit }) => {
        const size = Math.abs(count);
        return ` ${count < 0 ? "minus" : "plus"} ${size} ${unit}${size === 1 ? "" : "s"}`;
      });
      return term.base + steps.join("");
    }
    case "negative":
      return `minus ${operand(term.of)}`;
    case "sum":
      return term.of.map((each, index) => (index && each.type !== "negative" ? "plus " : "") + operand(each)).join(" ");
    case "product":
      return term.of.map(operand).join(" times ");
    case "call": {
      const [name, inner] = [term.name.toLowerCase(), term.of.map(termWords)];
      if (name === "distance") return `the distance between ${listed(inner, "and")}`;
      return `${name === "point" ? "the point " : `the result of ${named(term.name)}`}(${inner.join(", ")})`;
    }
    default:
      return String(term.value);
  }
}
