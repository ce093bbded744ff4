/** What the runner asks of the process or worker that holds a case, or all those of a suite. */

import { type Context, check, memory, type Round, type Settings, type Suite } from "./case.js";
import { pairingUnit } from "./mcl.js";
import type { Sample } from "./results.js";
import { makeKeyAndFile } from "./suites/encryption.js";

export interface Platform extends Omit<Context, keyof Settings> {
  /** Waits for the compiler to fall idle, and measures the peak of memory from there. */
  startAfresh?(): Promise<void>;
}

export type Service = ReturnType<typeof createService>;

export function createService(platform: Platform, suites: (settings: Settings) => Suite[], loadUnit = pairingUnit) {
  const rounds = new Map<string, Round | undefined>();
  let timeUnit: (() => number) | undefined;
  return {
    async setUp(settings: Settings, suiteId: string, name: string): Promise<void> {
      if (!timeUnit) {
        timeUnit = await loadUnit();
        await platform.startAfresh?.();
      }
      const suite = suites(settings).find(({ id }) => id === suiteId);
      rounds.set(name, await suite?.cases.find((each) => each.name === name)?.setUp({ ...platform, ...settings }));
    },
    /**
     * P is timed here, on both sides of a round that counts. On a shared machine each core has slow spells of its own, so
     * another process's P would not cancel them.
     */
    async round(name: string, counts: boolean): Promise<Sample> {
      const round = rounds.get(name);
      check(round && timeUnit, "the case is set up");
      const before = counts ? timeUnit() : Number.NaN;
      const readings = { ...(await round()), "peak memory": memory(platform.peakMemory?.()) };
      return { readings, unitMs: counts ? (before + timeUnit()) / 2 : before };
    },
    makeKeyAndFile,
  };
}
