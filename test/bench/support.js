import { answer, remote } from "../../bench/remote.ts";
import { runSuites } from "../../bench/runner.ts";
import { createService } from "../../bench/service.ts";

export const FULL = { curve: "bls12-381", papersCurves: true, quick: false };

/** A made-up case, whose rounds give what `round` does. */
export const reading = (name, round, more) => ({ name, setUp: async () => async () => round(), ...more });

/** Runs made-up cases on this thread. `unitOf` gives the P of each process, by the order in which they start. */
export async function run(cases, { curve = FULL.curve, unitOf = () => 2, observer, ...suite } = {}) {
  const shown = { tables: [["work"]], charts: [{ columns: ["work"] }] };
  const suites = [{ id: "sample", title: "A <sample>", about: "About.", ...shown, cases, ...suite }];
  let started = 0;
  const spawn = () => {
    const index = started++;
    const loadUnit = async () => () => unitOf(index);
    const service = createService({}, () => suites, loadUnit);
    return remote((hear) => ({ post: (request) => answer(service, request).then(hear), stop() {} }));
  };
  return runSuites(suites, { ...FULL, curve }, spawn, { progress() {}, result() {}, ...observer });
}
