/** The two ways to time something, in milliseconds. */

let unbookedMs = 0;

/** All the CPU time of this process so far, but for what was spent off the books. A browser does not tell. */
export function cpuMs(): number | undefined {
  const usage = globalThis.process?.cpuUsage();
  return usage && (usage.user + usage.system) / 1000 - unbookedMs;
}

/** Starts to time a computation. The CPU time caps the answer, which leaves out any wait for a core. */
export function stopwatch(): () => number {
  const [cpu = 0, start] = [cpuMs(), performance.now()];
  return () => Math.min(performance.now() - start, (cpuMs() ?? Number.POSITIVE_INFINITY) - cpu);
}

/** Times the benchmark's own work, and keeps it out of the CPU time that runs on from one round to the next. */
export function offTheBooks(work: () => void): number {
  const read = stopwatch();
  work();
  const ms = read();
  unbookedMs += ms;
  return ms;
}

/** The time that a computation takes, and its result. */
export async function timed<Result>(work: () => Result | Promise<Result>): Promise<[number, Result]> {
  const read = stopwatch();
  const result = await work();
  return [read(), result];
}

/** The time for each of the `count` operations that `work` does. */
export async function timeEach(count: number, work: () => unknown): Promise<number> {
  return (await timed(work))[0] / count;
}

/** As `timed`, but by the clock alone, for work in which waiting counts. */
export async function waited<Result>(work: () => Promise<Result>): Promise<[number, Result]> {
  const start = performance.now();
  const result = await work();
  return [performance.now() - start, result];
}
