/** The two ways to time something, in milliseconds. */

/** All the CPU time of this process so far. A browser does not tell. */
export function cpuMs(): number | undefined {
  const usage = globalThis.process?.cpuUsage();
  return usage && (usage.user + usage.system) / 1000;
}

/** Starts to time a computation. The CPU time caps the answer, which leaves out any wait for a core. */
export function stopwatch(): () => number {
  const [cpu = 0, start] = [cpuMs(), performance.now()];
  return () => Math.min(performance.now() - start, (cpuMs() ?? Number.POSITIVE_INFINITY) - cpu);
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
