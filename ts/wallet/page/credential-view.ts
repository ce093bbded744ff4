/** A credential's content, as the visitor sees it. */

import type { Value } from "../../index.js";
import { dateWords, fieldName, quoted } from "../../policy/words.js";
import { element } from "./dom.js";

/** Text as it is, unless it needs escapes to be seen for what it is. */
export function visible(text: string): string {
  const inQuotes = quoted(text);
  return text && inQuotes === `"${text}"` ? text : inQuotes;
}

function valueWords(value: Value): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string") return visible(value);
  if (value instanceof Date) return dateWords(value.toISOString());
  if (typeof value !== "object") return String(value);
  return "lat" in value ? `${value.lat}, ${value.lon}` : value.map(visible).join(", ") || "none";
}

export function valuesView(values: Readonly<Record<string, Value | null | undefined>>): HTMLElement {
  const view = element("dl");
  for (const [name, value] of Object.entries(values)) {
    if (value === null || value === undefined) continue;
    view.append(element("dt", {}, fieldName(name)), element("dd", {}, valueWords(value)));
  }
  return view;
}

export function expiryWords(expires: string): string {
  const hasExpired = expires < new Date().toISOString().slice(0, 10);
  return `${hasExpired ? "Expired after" : "Valid until"} ${dateWords(expires)}`;
}

export function momentWords(at: number): string {
  return new Date(at).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
}
