import { checkOptions, integerOption } from "./options.js";

/** Checks a caller's `limits`, and fills in the defaults. Each is a whole number, from 1 unless `minima` names it. */
export function limitsOption<Limits extends Record<keyof Limits, number>>(
  given: Partial<Limits> | undefined,
  defaults: Limits,
  minima: Partial<Limits> = {},
): Limits {
  const names = Object.keys(defaults) as (keyof Limits & string)[];
  const limits = checkOptions<Partial<Limits>>(given, "limits", names);
  const checked = names.map((name) => [
    name,
    integerOption(limits[name] ?? defaults[name], `limits.${name}`, minima[name] ?? 1),
  ]);
  return Object.fromEntries(checked);
}
