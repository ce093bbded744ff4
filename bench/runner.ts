/** Runs suites. The cases of a suite take their rounds in turn, and as a rule each has a process or worker to itself. */

import type { Case, Settings, Suite } from "./case.js";
import { waited } from "./clock.js";
import type { Remote } from "./remote.js";
import { type Row, type Sample, type SuiteResult, summarise } from "./results.js";
import type { Service } from "./service.js";
import { median, sum } from "./statistics.js";

export interface Observer {
  /** `fraction` is the part of the whole run that is done. It grows with each round. */
  progress(text: string, fraction: number): void;
  /** Hears of a suite after each round that counts or fails, and for the last time when it is no longer `unfinished`. */
  result(result: SuiteResult): void;
}

/** A stage lasts at least `fewest` rounds, and then until it has had `most` rounds or `ms` of the case's own time. */
type Budget = { fewest: number; most: number; ms: number };

type Stage = "warmUp" | "measure";

function budgetsFor({ once, rounds, targets }: Case, { quick }: Settings): Record<Stage, Budget> {
  const exactly = (rounds: number): Budget => ({ fewest: rounds, most: rounds, ms: 0 });
  if (once) return { warmUp: exactly(0), measure: exactly(1) };
  if (rounds) return { warmUp: exactly(quick ? 1 : rounds.warmUp), measure: exactly(quick ? 1 : rounds.measure) };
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

  get failed(): boolean {
    return this.#error !== undefined;
  }

  /** The part of a stage that is done, which is 1 once it wants no more rounds. */
  done(stage: Stage): number {
    const { fewest, most, ms } = budgetsFor(this.benchmark, this.settings)[stage];
    const rounds = this.samples[stage].length;
    if (this.failed || rounds >= most) return 1;
    return Math.min(1, rounds / fewest, Math.max(rounds / most, ms && this.#spentMs[stage] / ms));
  }

  async round(stage: Stage): Promise<void> {
    const [ms, sample] = await waited(() => this.remote.call("round", this.benchmark.name, stage === "measure"));
    this.#spentMs[stage] += ms;
    this.samples[stage].push(sample);
  }

  get row(): Row {
    const { warmUp, measure } = this.samples;
    return { ...summarise(this.benchmark, this.settings, measure, warmUp[0]), error: this.#error };
  }
}

export async function runSuites(
  suites: Suite[],
  settings: Settings,
  spawn: () => Remote<Service>,
  observer: Observer,
): Promise<SuiteResult[]> {
  const allCases = sum(suites.map(({ cases }) => cases.length));
  let casesDone = 0;

  async function runSuite({ cases, ...suite }: Suite): Promise<SuiteResult> {
    const trials: Trial[] = [];
    function say(text: string): void {
      // Setting up, warming up and measuring each count for a third of a case.
      const done = sum(trials.map((trial) => 1 + trial.done("warmUp") + trial.done("measure"))) / 3;
      observer.progress(`${suite.title}: ${text}`, (casesDone + done) / allCases);
    }
    function report(unfinished?: true): SuiteResult {
      const units = trials.flatMap((trial) => trial.samples.measure.map((sample) => sample.unitMs));
      const rows = trials.map((trial) => trial.row);
      const result = { ...suite, rows, unitMs: units.length ? median(units) : undefined, unfinished };
      observer.result(result);
      return result;
    }
    try {
      for (const benchmark of cases) {
        say(`${benchmark.name}, setting up`);
        const trial = new Trial(benchmark, settings, (suite.together && trials[0]?.remote) || spawn());
        trials.push(trial);
        await trial.attempt(() => trial.remote.call("setUp", settings, suite.id, benchmark.name));
        if (trial.failed) report(true);
      }
      for (const stage of ["warmUp", "measure"] as const) {
        const waiting = (): Trial[] => trials.filter((trial) => trial.done(stage) < 1);
        for (let round = 1; waiting().length; round++) {
          for (const trial of waiting()) {
            say(`${trial.benchmark.name}, ${stage === "warmUp" ? "warm-up" : "round"} ${round}`);
            await trial.attempt(() => trial.round(stage));
            if (stage === "measure" || trial.failed) report(true);
          }
        }
      }
      casesDone += cases.length;
      return report();
    } finally {
      for (const trial of trials) trial.remote.stop();
    }
  }

  const results: SuiteResult[] = [];
  for (const suite of suites) results.push(await runSuite(suite));
  return results;
}
