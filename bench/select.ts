/** Which suites and cases a run takes. */

import type { Case, Settings, Suite } from "./case.js";

export const suitsCurve = ({ loginCurvesOnly }: Suite, { curve }: Settings): boolean =>
  !loginCurvesOnly || curve === "bls12-381" || curve === "bn254";

/** A whole id, or whole parts of it, go before a mere start, so that "schemes-1" does not take "schemes-100". */
function suitesNamed(suites: Suite[], filter: string): Suite[] {
  const rules = [
    ({ paper }: Suite) => paper !== undefined && [paper, "paper", "papers"].includes(filter),
    ({ id }: Suite) => `${id}-`.startsWith(`${filter}-`),
    ({ id }: Suite) => id.startsWith(filter),
  ];
  return rules.map((rule) => suites.filter(rule)).find(({ length }) => length) ?? [];
}

/**
 * `"targets"` picks the cases that have one, and `"paper"` the tables of all papers. Any other word picks one paper, or
 * suites by their id, or cases by part of their name.
 */
export function select(suites: Suite[], filters: string[]): Suite[] {
  const matches = (suite: Suite, { name, targets }: Case, filter: string): boolean => {
    if (filter === "targets") return targets !== undefined && !suite.checks;
    const named = suitesNamed(suites, filter);
    return named.length ? named.includes(suite) : name.toLowerCase().includes(filter);
  };
  const wanted = (suite: Suite, each: Case): boolean =>
    filters.length === 0 || filters.some((filter) => matches(suite, each, filter.toLowerCase()));
  return suites
    .map((suite) => ({ ...suite, cases: suite.cases.filter((each) => wanted(suite, each)) }))
    .filter(({ cases }) => cases.length > 0);
}
