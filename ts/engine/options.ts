/** Checks on the options that callers pass, since JavaScript callers have no compiler to do it. */

import { invalidArgument } from "./errors.js";

/** Refuses an unknown option, so that a misspelt `aad` or `serverKey` cannot switch off a protection unseen. */
export function checkOptions<Options extends object>(
  options: Options | undefined,
  subject: string,
  known: readonly (keyof Options & string)[],
): Partial<Options> {
  if (options === undefined) return {};
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw invalidArgument(`The options of ${subject} must be an object`);
  }
  const unknown = Object.keys(options).find((name) => !(known as readonly string[]).includes(name));
  if (unknown !== undefined)
    throw invalidArgument(`${subject} has no option "${unknown}". It takes ${known.join(", ")}`);
  return options;
}

/** The longest delay that timers keep, and a bound on every count. */
const MAX_INTEGER = 2 ** 31 - 1;

export function integerOption(value: unknown, name: string, min: number, max = MAX_INTEGER): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) return value;
  throw invalidArgument(`${name} must be a whole number from ${min} to ${max}`);
}

export function checkFunction(value: unknown, name: string): void {
  if (typeof value !== "function") throw invalidArgument(`${name} must be a function`);
}
