/** Checks on what callers pass to `abke/hazmat`. */

import { invalidArgument } from "../engine/errors.js";
import { refuseOptions } from "../engine/options.js";

export function checkArray<Item>(value: readonly Item[], name: string): readonly Item[] {
  if (Array.isArray(value)) return value;
  throw invalidArgument(`${name} must be an array`);
}

export function checkBigInt(value: unknown, name: string): bigint {
  if (typeof value === "bigint") return value;
  throw invalidArgument(`${name} must be a bigint`);
}

/** RFC 9380 forbids an empty tag, under which two protocols that both forgot theirs would share one hash. */
export function checkDomainTag(dst: Uint8Array): Uint8Array {
  if (dst?.length) return dst;
  throw invalidArgument("dst must be a Uint8Array of at least one byte, which names your protocol");
}

/** A copy of `part` whose methods refuse an object of options after their own arguments. */
export function takingNoOptions<Part extends object>(part: Part): Part {
  const guard = (name: string, member: unknown): unknown => {
    if (typeof member !== "function") return member;
    return (...given: unknown[]): unknown => {
      // Only the last one is looked at, since `people.map(keygen)` passes each person, an index and then the list.
      if (given.length > member.length) refuseOptions(given.at(-1), name);
      return member(...given);
    };
  };
  return Object.fromEntries(Object.entries(part).map(([name, member]) => [name, guard(name, member)])) as Part;
}
