/**
 * JSON for files that grant access. `JSON.parse` rounds large integers and drops repeated names, both in silence.
 * lossless-json reads the grammar. This file adds the limits, the rules on names and numbers, and advice.
 */

import { parse, splitNumber } from "lossless-json";
import { AbkeError } from "../../engine/errors.js";

const MAX_DEPTH = 32;
const MAX_DIGITS = 400;

/** A schema with all of the fields and values that the library allows has about 230,000. */
const MAX_TOKENS = 400_000;

/** The parser builds a string one character at a time, at about 32 bytes of memory for each. */
const MAX_STRING_LENGTH = 1_000_000;

/**
 * A string ends at a quote after an even number of backslashes, or else with the text. Written so, it is found in one
 * pass and with no stack, however many escapes it has.
 */
const STRING = /"[\s\S]*?(?:(?<!\\)(?:\\\\)*"|$)/.source;

/** Blank space that starts with a kind that JSON lacks, such as the no-break spaces of text copied from a web page. */
const ODD_BLANK = /[^\S \t\r\n]\s*/.source;

/** A string, with the colon that makes it a name; a bracket; a number or a word; or odd blank space. */
const TOKEN = new RegExp(`(${STRING})(\\s*:)?|[[\\]{}]|[\\w.+-]+|${ODD_BLANK}`, "g");
const STRING_OR_ODD_BLANK = new RegExp(`(${STRING})|${ODD_BLANK}`, "g");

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

/** What the parser wanted, by its message. That message is never shown, since it quotes what may be a key file. */
const EXPECTED: [RegExp, string][] = [
  [/^Comma|^Array item or end|^Quoted object key or end/, "a comma or a closing bracket"],
  [/^Colon/, "a colon"],
  [/^Quoted object key/, "a name in double quotes"],
  [/^Expected end/, "the end of the file"],
];

function lookUp(table: [RegExp, string][], text: string): string | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1];
}

function fault(text: string, at: number, message: string): AbkeError {
  let [line, column, previous] = [1, 1, ""];
  for (const character of text.slice(0, at)) {
    if (character === "\r" || (character === "\n" && previous !== "\r")) line++;
    column = character === "\r" || character === "\n" ? 1 : column + 1;
    previous = character;
  }
  return new AbkeError("INVALID_ARGUMENT", `Bad JSON at line ${line}, column ${column}: ${message}`, { line, column });
}

function syntaxFault(text: string, { message }: SyntaxError): AbkeError {
  const position = Number(/\d+$/.exec(message)?.[0]);
  if (/^End of string|^Invalid (\w+ )?character/.test(message)) {
    return fault(text, position, "This string is not closed, or has a raw tab or a lone backslash in it");
  }
  const before = text.slice(0, position).trimEnd();
  if (before.endsWith(",") && /[\]}]/.test(text.charAt(position))) {
    return fault(text, before.length - 1, "JSON has no comma after the last item. Remove it");
  }
  // The parser stops inside a word such as 01067 or -Infinity, and the hint needs all of it.
  const inWord = message.startsWith("Invalid number") || /[\w.+-]/.test(text.charAt(position));
  const wordSoFar = inWord ? /[\w.+-]*$/.exec(text.slice(Math.max(0, position - 32), position))?.[0] : "";
  const at = position - (wordSoFar?.length ?? 0);
  const expected = (wordSoFar ? undefined : lookUp(EXPECTED, message)) ?? "a value";
  const hint = lookUp(HINTS, text.slice(at, at + 10));
  return fault(text, at, `Expected ${expected}${hint ? `. ${hint}` : ""}`);
}

/** A number's value, or the reason why it has none. */
function readNumber(digits: string): number | bigint | string {
  const writtenExponent = Number(digits.split(/e/i)[1] ?? 0);
  if (digits.length + Math.abs(writtenExponent) > MAX_DIGITS) return "This number is too long";
  const rounded = Number(digits);
  const { sign, digits: significant, exponent } = splitNumber(digits);
  const isWhole = significant.length <= exponent + 1;
  if (isWhole) return Number.isSafeInteger(rounded) ? rounded : BigInt(sign + significant.padEnd(exponent + 1, "0"));
  return rounded % 1 ? rounded : "This number is not whole, but would be rounded to a whole one";
}

/** Runs before the parser, which recurses and allocates without bound. */
function checkSize(text: string): void {
  let [depth, tokens] = [0, 0];
  for (const { 0: token, 1: quoted = "", index } of text.matchAll(TOKEN)) {
    if (quoted.length - 2 > MAX_STRING_LENGTH) {
      throw new AbkeError("LIMIT_EXCEEDED", `A string in the JSON is too long: the limit is ${MAX_STRING_LENGTH}`);
    }
    if (++tokens > MAX_TOKENS) {
      throw new AbkeError("LIMIT_EXCEEDED", `Too many names and values in the JSON: the limit is ${MAX_TOKENS}`);
    }
    if (token === "}" || token === "]") depth--;
    else if (depth > MAX_DEPTH) throw fault(text, index, "This is nested too deeply");
    else if (token === "{" || token === "[") depth++;
  }
}

/** The library compares names in NFC. Normalising is quadratic in a run of combining marks, so a long run is left. */
function comparable(name: string): string {
  return /\p{M}{31}/u.test(name) ? name : name.normalize();
}

/** Runs on valid JSON. The parser lets a name repeat if its value does too, and cannot say where a number stands. */
function checkNamesAndNumbers(text: string): void {
  const namesByDepth: Set<string>[] = [];
  for (const { 0: token, 1: quoted = "", 2: colon, index } of text.matchAll(TOKEN)) {
    if (token === "{") namesByDepth.push(new Set());
    else if (token === "}") namesByDepth.pop();
    else if (colon) {
      const [names, name] = [namesByDepth.at(-1), comparable(JSON.parse(quoted))];
      if (names?.has(name)) throw fault(text, index, `${JSON.stringify(name.slice(0, 64))} is given twice. Keep one`);
      names?.add(name);
    } else if (/^[-\d]/.test(token)) {
      const number = readNumber(token);
      if (typeof number === "string") throw fault(text, index, number);
    }
  }
}

/** An integer past 2⁵³ becomes a `bigint`. A repeated name is an error. */
export function parseJson(given: string): unknown {
  if (!given.trim()) throw new AbkeError("INVALID_ARGUMENT", "Expected JSON, but it is empty");
  checkSize(given);
  const text = given.replace(STRING_OR_ODD_BLANK, (found, string?: string) => string ?? found.replace(/[^\r\n]/g, " "));
  let value: unknown;
  try {
    // A repeated name is refused below. Its first value is dropped, or each repeat would be compared with all of it.
    value = parse(text, null, { parseNumber: readNumber, onDuplicateKey: () => null });
  } catch (error) {
    throw error instanceof SyntaxError ? syntaxFault(text, error) : error;
  }
  checkNamesAndNumbers(text);
  return value;
}
