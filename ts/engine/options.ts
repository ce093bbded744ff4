/** Checks on the options that callers pass, since JavaScript callers have no compiler to do it. */

import { invalidArgument } from "./errors.js";

/** A list, a `Map`, a promise or a signal has no options in it, whatever its owner meant. */
function couldHoldOptions(value: unknown): value is object {
  return /^\[object (Object|Module)]$/.test(Object.prototype.toString.call(value));
}

/** Refuses an unknown option, so that a misspelt `aad` or `serverKey` cannot switch off a protection unseen. */
export function checkOptions<Options extends object>(
  options: Options | undefined,
  subject: string,
  known: readonly (keyof Options & string)[],
): Partial<Options> {
  if (options === undefined) return {};
  if (!couldHoldOptions(options)) throw invalidArgument(`The options of ${subject} must be a plain object`);
  for (const name in options) {
    if (known.includes(name)) continue;
    throw invalidArgument(`${subject} has no option "${name}". It takes ${known.join(", ") || "none"}`);
  }
  return options;
}

/**
 * For a function that takes no options: give it the argument after the last, as `arguments[n]`. Anything that is not
 * a plain object passes, since `list.map` adds an index there, and a listener gets an event.
 */
export function refuseOptions(surplus: unknown, subject: string): void {
  if (!couldHoldOptions(surplus)) return;
  const prototype = Object.getPrototypeOf(surplus);
  if (!prototype || !Object.getPrototypeOf(prototype)) checkOptions(surplus, subject, []);
}

/** The longest delay that timers keep, and a bound on every count. */
const MAX_INTEGER = 2 ** 31 - 1;

export function integerOption(value: unknown, name: string, min: number, max = MAX_INTEGER): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) return value;
  throw invalidArgument(`${name} must be a whole number from ${min} to ${max}`);
}

/** A switch that is off unless it is given. */
export function booleanOption(value: unknown, name: string): boolean {
  if (value === undefined || typeof value === "boolean") return value === true;
  throw invalidArgument(`${name} must be true or false`);
}

export function choiceOption<Name extends string>(value: unknown, option: string, names: readonly Name[]): Name {
  const choice = names.find((name) => name === value);
  if (!choice) throw invalidArgument(`${option} must be one of ${names.map((name) => `"${name}"`).join(", ")}`);
  return choice;
}

export function checkFunction(value: unknown, name: string): void {
  if (typeof value !== "function") throw invalidArgument(`${name} must be a function`);
}
