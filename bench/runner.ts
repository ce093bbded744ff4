/** Runs suites. Each case has a process or worker to itself, and the cases of a suite take their rounds in turn. */

import type { Case, Settings, Suite } from "./case.js";
import { waited } from "./clock.js";
import type { Remote } from "./remote.js";
import { type Row, type Sample, type SuiteResult, summarise } from "./results.js";
import type { Service } from "./service.js";
import { median } from "./statistics.js";

export interface Observer {
  progress(text: string, fraction: number): void;
  /** Hears of a suite after each turn of its cases, and for the last time with `finished`. */
  result(result: SuiteResult, finished: boolean): void;
}

/** A stage lasts at least `fewest` rounds, and then until it has had `most` rounds or `ms` of the case's own time. */
type Budget = { fewest: number; most: number; ms: number };

function budgetsFor({ once, targets }: Case, { quick }: Settings): { warmUp: Budget; measure: Budget } {
  const exactly = (rounds: number): Budget => ({ fewest: rounds, most: rounds, ms: 0 });
  if (once) return { warmUp: exactly(0), measure: exactly(1) };
  if (quick) return { warmUp: { fewest: 1, most: 5, ms: 100 }, measure: { fewest: 1, most: 5, ms: 100 } };
  const ms = targets ? 1500 : 400;
  // V8 can take ten calls to optimise a function, and its compiling counts as the process's CPU time.
  return { warmUp: { fewest: targets ? 10 : 2, most: 30, ms }, measure: { fewest: targets ? 7 : 3, most: 31, ms } };
}

/** One case under way. */
class Trial {
  readonly samples = { warmUp: [] as Sample[], measure: [] as Sample[] };
  readonly #spentMs = { warmUp: 0, measure: 0 };
  #error: string | undefined;

  constructor(
    readonly benchmark: Case,
    readonly settings: Settings,
    readonly remote: Remote<Service>,
  ) {}

  /** A case that fails takes no more rounds, and the others go on. */
  async attempt(work: () => Promise<unknown>): Promise<void> {
    await work().catch((error: Error) => {
      this.#error = error.message;
    });
  }

  wants(stage: "warmUp" | "measure"): boolean {
    const { fewest, most, ms } = budgetsFor(this.benchmark, this.settings)[stage];
    const rounds = this.samples[stage].length;
    return this.#error === undefined && (rounds < fewest || (rounds < most && this.#spentMs[stage] < ms));
  }

  async round(stage: "warmUp" | "measure", unitMs: number): Promise<void> {
    const [ms, readings] = await waited(() => this.remote.call("round"));
    this.#spentMs[stage] += ms;
    this.samples[stage].push({ readings, unitMs });
  }

  get row(): Row {
    const { warmUp, measure } = this.samples;
    return { ...summarise(this.benchmark, this.settings, this.#error ? [] : measure, warmUp[0]), error: this.#error };
  }
}

/** `"targets"` picks the cases that have one. Any other word picks by a suite's id, or by part of a case's name. */
export function select(suites: Suite[], filters: string[]): Suite[] {
  const matches = (suite: Suite, { name, targets }: Case, filter: string): boolean => {
    if (filter === "targets") return targets !== undefined && !suite.checks;
    if (suites.some(({ id }) => id.startsWith(filter))) return suite.id.startsWith(filter);
    return name.toLowerCase().includes(filter);
  };
  const wanted = (suite: Suite, each: Case): boolean =>
    filters.length === 0 || filters.some((filter) => matches(suite, each, filter.toLowerCase()));
  return suites
    .map((suite) => ({ ...suite, cases: suite.cases.filter((each) => wanted(suite, each)) }))
    .filter(({ cases }) => cases.length > 0);
}

export async function runSuites(
  suites: Suite[],
  settings: Settings,
  spawn: () => Remote<Service>,
  observer: Observer,
): Promise<SuiteResult[]> {
  const yardstick = spawn();

  async function runSuite({ cases, ...suite }: Suite, index: number): Promise<SuiteResult> {
    const trials: Trial[] = [];
    const say = (text: string): void => observer.progress(`${suite.title}: ${text}`, index / suites.length);
    const result = (): SuiteResult => ({
      ...suite,
      rows: trials.map((trial) => trial.row),
      unitMs: median(trials.flatMap((trial) => trial.samples.measure.map((sample) => sample.unitMs))),
    });
    try {
      for (const benchmark of cases) {
        say(`${benchmark.name}, setting up`);
        const trial = new Trial(benchmark, settings, spawn());
        trials.push(trial);
        await trial.attempt(() => trial.remote.call("setUp", settings, suite.id, benchmark.name));
      }
      for (const stage of ["warmUp", "measure"] as const) {
        for (let round = 1; trials.some((trial) => trial.wants(stage)); round++) {
          for (const trial of trials.filter((each) => each.wants(stage))) {
            say(`${trial.benchmark.name}, ${stage === "warmUp" ? "warm-up" : "round"} ${round}`);
            const unitMs = stage === "measure" ? await yardstick.call("timeUnit") : Number.NaN;
            await trial.attempt(() => trial.round(stage, unitMs));
          }
          if (stage === "measure") observer.result(result(), false);
        }
      }
      observer.result(result(), true);
      return result();
    } finally {
      for (const trial of trials) trial.remote.stop();
    }
  }

  try {
    const results: SuiteResult[] = [];
    for (const [index, suite] of suites.entries()) results.push(await runSuite(suite, index));
    return results;
  } finally {
    yardstick.stop();
  }
}
