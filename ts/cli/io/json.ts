/** JSON for files that grant access. `JSON.parse` rounds large integers and drops repeated names, both in silence. */

import { AbkeError } from "../../engine/errors.js";

const MAX_DEPTH = 32;
const MAX_DIGITS = 400;

const BLANK = /\s*/y;
const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y;
const NUMBER = /(-?(?:0|[1-9]\d*))(?:\.(\d+))?(?:[eE]([+-]?\d+))?(?![\w.])/y;
const LITERAL = /(?:true|false|null)\b/y;

/** Slips that people make, by the text at the fault. */
const HINTS: [RegExp, string][] = [
  [/^$/, "The text ends too soon"],
  [/^[“”„‘’']/, 'JSON takes only straight double quotes, as in "name"'],
  [/^(\/[/*]|#)/, "JSON has no comments"],
  [/^```/, "Remove the ``` lines around the JSON"],
  [/^-?(NaN|Infinity)/, "JSON has no NaN or Infinity"],
  [/^(true|false|null|none)\b/i, "JSON writes true, false and null in small letters"],
  [/^[+-]?\.?\d/, 'Write a number as in 1234.5, and put quotes around a date or a code, as in "01067"'],
];

/** The exact integer that a number's parts spell, if they spell one. */
function exactInteger(whole: string, fraction: string, exponent: number): bigint | undefined {
  const shift = exponent - fraction.length;
  const [digits, scale] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  if (shift >= 0) return digits * scale;
  return digits % scale === 0n ? digits / scale : undefined;
}

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  document(): unknown {
    if (!this.#text.trim()) throw new AbkeError("INVALID_ARGUMENT", "Expected JSON, but it is empty");
    const value = this.#value(0);
    this.#match(BLANK);
    if (this.#at < this.#text.length) throw this.#expected("the end of the file");
    return value;
  }

  #value(depth: number): unknown {
    if (depth > MAX_DEPTH) throw this.#fault("This is nested too deeply");
    if (this.#eat("{")) return this.#object(depth);
    if (this.#eat("[")) return this.#items("]", () => this.#value(depth + 1));
    const literal = this.#match(LITERAL);
    if (literal) return JSON.parse(literal[0]);
    const value = this.#string() ?? this.#number();
    if (value === undefined) throw this.#expected("a value");
    return value;
  }

  #object(depth: number): object {
    const seen = new Set<string>();
    const members = this.#items("}", (): [string, unknown] => {
      const start = this.#at;
      const name = this.#string();
      if (name === undefined) throw this.#expected("a name in double quotes");
      if (seen.has(name.normalize())) throw this.#fault(`${JSON.stringify(name)} is given twice. Keep one`, start);
      seen.add(name.normalize());
      if (!this.#eat(":")) throw this.#expected("a colon");
      return [name, this.#value(depth + 1)];
    });
    return Object.fromEntries(members);
  }

  #items<Item>(end: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.#eat(end)) {
      if (items.length && !this.#eat(",")) throw this.#expected(`a comma or ${end}`);
      const comma = this.#at - 1;
      if (this.#eat(end)) throw this.#fault("JSON has no comma after the last item. Remove it", comma);
      items.push(item());
    }
    return items;
  }

  #string(): string | undefined {
    const start = this.#at;
    if (this.#text[start] !== '"') return undefined;
    try {
      return JSON.parse(this.#match(STRING)?.[0] ?? "");
    } catch {
      throw this.#fault("This string is not closed, or has a raw tab or a lone backslash in it", start);
    }
  }

  #number(): number | bigint | undefined {
    const start = this.#at;
    const [text, whole = "", fraction = "", exponent = "0"] = this.#match(NUMBER) ?? [];
    if (text === undefined) return undefined;
    if (text.length + Math.abs(Number(exponent)) > MAX_DIGITS) throw this.#fault("This number is too long", start);
    const rounded = Number(text);
    const integer = exactInteger(whole, fraction, Number(exponent));
    if (integer !== undefined) return Number.isSafeInteger(rounded) ? rounded : integer;
    if (rounded % 1) return rounded;
    throw this.#fault("This number is not whole, but would be rounded to a whole one", start);
  }

  #eat(mark: string): boolean {
    this.#match(BLANK);
    if (this.#text[this.#at] !== mark) return false;
    this.#at++;
    return true;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    this.#at += match?.[0].length ?? 0;
    return match;
  }

  /** It quotes nothing, since a key file may have been given by mistake. */
  #expected(what: string): AbkeError {
    const rest = this.#text.slice(this.#at, this.#at + 10);
    const hint = HINTS.find(([pattern]) => pattern.test(rest))?.[1];
    return this.#fault(`Expected ${what}${hint ? `. ${hint}` : ""}`);
  }

  #fault(message: string, at = this.#at): AbkeError {
    const lines = this.#text.slice(0, at).split(/\r\n?|\n/);
    const [line, column] = [lines.length, [...(lines.at(-1) ?? "")].length + 1];
    return new AbkeError("INVALID_ARGUMENT", `Bad JSON at line ${line}, column ${column}: ${message}`, {
      line,
      column,
    });
  }
}

/** An integer past 2⁵³ becomes a `bigint`. A repeated name is an error. */
export function parseJson(text: string): unknown {
  return new Parser(text).document();
}
