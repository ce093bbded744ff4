/** What the runner asks of the process or worker that holds a case. */

import { type Context, check, memory, type Readings, type Round, type Settings, type Suite } from "./case.js";
import { pairingUnit } from "./suites/arithmetic.js";
import { makeKeyAndFile } from "./suites/encryption.js";

export type Platform = Omit<Context, keyof Settings>;

export type Service = ReturnType<typeof createService>;

export function createService(platform: Platform, suites: (settings: Settings) => Suite[]) {
  let round: Round | undefined;
  let pairing: (() => Promise<number>) | undefined;
  return {
    async setUp(settings: Settings, suiteId: string, name: string): Promise<void> {
      const suite = suites(settings).find(({ id }) => id === suiteId);
      round = await suite?.cases.find((each) => each.name === name)?.setUp({ ...platform, ...settings });
    },
    async round(): Promise<Readings> {
      check(round, "the case is set up");
      return { ...(await round()), "peak memory": memory(platform.peakMemory?.()) };
    },
    async timeUnit(): Promise<number> {
      pairing ??= await pairingUnit();
      return pairing();
    },
    makeKeyAndFile,
  };
}
