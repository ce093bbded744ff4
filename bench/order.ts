/** Puts schemes in order of speed, and finds where that order is not the paper's. */

import type { Ranking } from "./case.js";
import type { SuiteResult } from "./results.js";
import { digits, type Table } from "./tables.js";

/** ABE Squared's own figures for equal work differ by up to 3%, so a smaller lead than this is none. */
const MARGIN = 1.05;
/** By chance, five rounds of one case all beat five of its equal once in 252 times. */
const FEWEST_ROUNDS = 5;

const ORDER_RULE =
  "“<” is faster, and “≈” is too close to tell. Ours is faster only if its median in P is 5% ahead and its slowest round " +
  "beats the other's fastest. The papers give no spread, so for theirs the 5% alone decide.";

interface Entry {
  name: string;
  /** In P, which takes out the slow spells of a shared machine. */
  time: number;
  range: [number, number];
  rounds: number;
  published?: number;
}

type Beats = (a: Entry, b: Entry) => boolean;

const beatsHere: Beats = (a, b) => a.time * MARGIN < b.time && a.range[1] < b.range[0];
const beatsInPaper: Beats = ({ published: a }, { published: b }) =>
  a !== undefined && b !== undefined && a * MARGIN < b;

/** "a < b ≈ c", where each sign compares its two neighbours. */
function chain(entries: Entry[], time: (entry: Entry) => number, beats: Beats): string {
  const sorted = entries.toSorted((a, b) => time(a) - time(b));
  const sign = (before: Entry | undefined, entry: Entry): string =>
    before ? (beats(before, entry) ? " < " : " ≈ ") : "";
  return sorted.map((entry, at) => sign(sorted[at - 1], entry) + entry.name).join("");
}

function entriesOf(suite: SuiteResult, { columns, rows }: Ranking, column: string): Entry[] {
  const [first = ""] = Object.values(columns);
  return Object.entries(rows).flatMap(([name, caseName]) => {
    const row = suite.rows.find((each) => each.name === caseName && each.error === undefined);
    const { inP: time, rangeInP: range } = row?.figures[column] ?? {};
    if (!row || time === undefined || !range) return [];
    return [{ name, time, range, rounds: row.rounds, published: row.figures[first]?.published }];
  });
}

function reversals(entries: Entry[]): string[] {
  return entries.flatMap((a) =>
    entries
      .filter((b) => beatsHere(a, b) && beatsInPaper(b, a))
      .map((b) => {
        const [here, there] = [b.time / a.time, Number(a.published) / Number(b.published)];
        return `${a.name} is ${digits(here)}× as fast as ${b.name}, but in the paper it takes ${digits(there)}× as long`;
      }),
  );
}

/** The paper's order above ours, and a sentence for each pair that has changed places beyond the noise. */
export function compareOrders(suite: SuiteResult): { table: Table; findings: string[] } {
  const table = [["Fastest first", "Order"]];
  const findings: string[] = [];
  let [compared, tooFew] = [false, false];
  for (const ranking of suite.rankings ?? []) {
    for (const [index, [way, column]] of Object.entries(ranking.columns).entries()) {
      const entries = entriesOf(suite, ranking, column);
      if (entries.length < 2) continue;
      const inPaper = entries.filter(({ published }) => published !== undefined);
      if (index === 0 && inPaper.length > 1) {
        table.push([
          `${ranking.title}, in the paper`,
          chain(inPaper, (entry) => Number(entry.published), beatsInPaper),
        ]);
      }
      if (entries.some(({ rounds }) => rounds < FEWEST_ROUNDS)) {
        tooFew = true;
        continue;
      }
      compared ||= inPaper.length > 1;
      const label = `${ranking.title}, ${way}`;
      table.push([label, chain(entries, ({ time }) => time, beatsHere)]);
      findings.push(...reversals(entries).map((reversal) => `The order differs. ${label}: ${reversal}.`));
    }
  }
  if (tooFew) findings.push(`Our own order is given only after ${FEWEST_ROUNDS} rounds.`);
  else if (compared && !findings.length) findings.push("No two schemes change places by more than the noise.");
  return { table, findings: table.length > 1 ? [...findings, ORDER_RULE] : findings };
}
