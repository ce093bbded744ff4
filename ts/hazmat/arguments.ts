/** Checks on what callers pass to `abke/hazmat`. */

import { bytesOrUtf8, isBytes } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { refuseOptions } from "../engine/options.js";

// With these, a call on elements fits in WebAssembly's memory on every curve.
const MAX_ITEMS = 2 ** 18;
const MAX_HASHED_BYTES = 256 * 1024 * 1024;

/** More than any element takes, so that something huge is refused before it is copied. */
const MAX_ELEMENT_BYTES = 1024;

export function checkArray<Item>(value: readonly Item[], name: string): readonly Item[] {
  if (Array.isArray(value)) return value;
  throw invalidArgument(`${name} must be an array`);
}

/** A new array of what `convert` makes of each item. It calls no method of the list, which a caller could replace. */
export function checkList<Item, Result>(
  list: readonly Item[],
  name: string,
  convert: (item: Item) => Result,
): Result[] {
  const { length } = checkArray(list, name);
  if (length > MAX_ITEMS) throw new AbkeError("LIMIT_EXCEEDED", `Too many ${name}: the limit is ${MAX_ITEMS}`);
  return Array.from({ length }, (_, index) => convert(list[index] as Item));
}

export function checkPair<Pair extends readonly [unknown, unknown]>(pair: Pair): Pair {
  if (Array.isArray(pair) && pair.length === 2) return pair;
  throw invalidArgument("Each pair must be [a point of G1, a point of G2]");
}

/** The bytes of one scalar or element. */
export function checkBytes(bytes: Uint8Array): Uint8Array {
  if (!isBytes(bytes)) throw invalidArgument("An argument should be a Uint8Array");
  if (bytes.length > MAX_ELEMENT_BYTES) throw new AbkeError("MALFORMED", "These bytes are too long for one element");
  return bytes;
}

export function checkBigInt(value: unknown, name: string): bigint {
  if (typeof value === "bigint") return value;
  throw invalidArgument(`${name} must be a bigint`);
}

/** RFC 9380 forbids an empty tag, under which two protocols that both forgot theirs would share one hash. */
export function checkDomainTag(dst: Uint8Array): Uint8Array {
  if (dst?.length) return dst;
  throw invalidArgument("dst must have at least one byte, and should name your protocol");
}

/** Messages and their tag, each given as bytes or as a string. */
export function hashInput(list: readonly unknown[], dst: unknown): { messages: Uint8Array[]; domain: Uint8Array } {
  let total = 0;
  function read(value: unknown, name: string): Uint8Array {
    // A string has no more characters than its UTF-8 has bytes, so a long one need not be encoded.
    const sized = typeof value === "string" && value.length > MAX_HASHED_BYTES ? value : bytesOrUtf8(value, name);
    total += sized.length;
    if (total <= MAX_HASHED_BYTES) return sized as Uint8Array;
    throw new AbkeError("LIMIT_EXCEEDED", `Too many bytes to hash: the limit is ${MAX_HASHED_BYTES}`);
  }
  const messages = checkList(list, "messages", (message) => read(message, "A message"));
  return { messages, domain: checkDomainTag(read(dst, "dst")) };
}

/** A copy of `part` whose methods call `check` when they are given more arguments than they have `parameters`. */
function checkingSurplus<Part extends object>(
  part: Part,
  check: (name: string, given: unknown[], parameters: number) => void,
): Part {
  const guard = (name: string, member: unknown): unknown => {
    if (typeof member !== "function") return member;
    return (...given: unknown[]): unknown => {
      if (given.length > member.length) check(name, given, member.length);
      return member(...given);
    };
  };
  return Object.fromEntries(Object.entries(part).map(([name, member]) => [name, guard(name, member)])) as Part;
}

/** A copy of `part` whose methods refuse an object of options after their own arguments. */
export function takingNoOptions<Part extends object>(part: Part): Part {
  // Only the last one is looked at, since `people.map(keygen)` passes each person, an index and then the list.
  return checkingSurplus(part, (name, given) => refuseOptions(given.at(-1), name));
}

export const tooManyArguments = (name: string): AbkeError => invalidArgument(`${name} was given too many arguments`);

/**
 * A copy of `part` whose methods refuse any further argument, or `Zr.hash(a, b, dst)` would take b for the tag. They
 * still take the index and the list that `map` and `Array.from` add.
 */
export function takingNothingMore<Part extends object>(part: Part): Part {
  return checkingSurplus(part, (name, [, index, list = []], parameters) => {
    if (parameters > 1 || typeof index !== "number" || !Array.isArray(list)) throw tooManyArguments(name);
  });
}
