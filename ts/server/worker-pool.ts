/** Worker threads for a server's cryptography, so that its event loop stays free. */

import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { AbkeError } from "../engine/errors.js";
import { integerOption } from "../engine/options.js";
import { here, type Runner, runnerOver } from "../engine/runner.js";
import { runHere } from "../engine/scheduler.js";
import { type StartThread, WorkerRunner } from "../engine/worker.js";

const MAX_WORKERS = 256;
const MAX_DEFAULT_WORKERS = 8;

/** Checks a caller's `workers` option. The default is one for each core. */
export function workersOption(workers: unknown = Math.min(availableParallelism(), MAX_DEFAULT_WORKERS)): number {
  return integerOption(workers, "workers", 0, MAX_WORKERS);
}

/** One place in a pool: a worker thread, or this thread. Once dead it stays so, and the pool makes another. */
export class PoolRunner implements Runner {
  readonly #runner: Runner;
  readonly #worker: WorkerRunner | undefined;
  #thread: Worker | undefined;
  #stopped = false;
  #calls = 0;
  #leases = 0;

  constructor(where: "worker" | "here") {
    if (where === "here") {
      this.#runner = here;
      return;
    }
    const worker = new WorkerRunner(this.#startThread);
    this.#worker = worker;
    // Where threads are forbidden, as under Node's permission model, the work runs here in slices.
    this.#runner = runnerOver(async (...job) =>
      (await worker.started) || this.#thread || this.#stopped ? worker.run(...job) : runHere(...job),
    );
  }

  readonly #startThread: StartThread = (script, { reply, died }) => {
    // `import()` works whether Node takes this text for a script or a module. The parent's flags and preloads stay out.
    const main = `${script};import("node:worker_threads").then((threads) => abkeWorker.serve(threads.parentPort));`;
    const thread = new Worker(main, { eval: true, execArgv: [], env: {}, name: "abke" });
    thread.on("message", reply).on("messageerror", died).on("error", died).on("exit", died);
    if (!this.#calls) thread.unref();
    this.#thread = thread;
    return { post: (order, transfer) => thread.postMessage(order, transfer), terminate: () => void thread.terminate() };
  };

  get dead(): boolean {
    return this.#stopped || Boolean(this.#thread && this.#worker?.dead);
  }

  /** The calls that are running or waiting here. */
  get calls(): number {
    return this.#calls;
  }

  /** The jobs that keep state here, whether or not they are computing. */
  get leases(): number {
    return this.#leases;
  }

  readonly call: Runner["call"] = async (operation, input, suite, signal) => {
    // Only a busy worker keeps the process alive.
    if (this.#calls++ === 0) this.#thread?.ref();
    try {
      return await this.#runner.call(operation, input, suite, signal);
    } finally {
      if (--this.#calls === 0 && !this.dead) this.#thread?.unref();
    }
  };

  /** Counts a job of several calls, until the returned function is called once. */
  lease(): () => void {
    this.#leases++;
    return () => void this.#leases--;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#worker?.terminate();
    this.#thread?.ref();
    await this.#thread?.terminate();
  }
}

/** Starts each worker when the others are first busy, and replaces one that has died. */
export class WorkerPool {
  readonly #size: number;
  #runners: PoolRunner[] = [];
  #deaths = 0;
  #closed = false;

  /** With a `size` of 0, everything runs on this thread. */
  constructor(size: number) {
    this.#size = size;
  }

  /** The runners that have been started and are alive. */
  get runners(): readonly PoolRunner[] {
    const alive = this.#runners.filter((runner) => !runner.dead);
    this.#deaths += this.#runners.length - alive.length;
    this.#runners = alive;
    return alive;
  }

  /** How many workers have died. */
  get deaths(): number {
    return this.#deaths + this.#runners.filter((runner) => runner.dead).length;
  }

  /** The least loaded runner. Among equals it is the oldest, whose code and caches are warmest. */
  pick(): PoolRunner {
    if (this.#closed) throw new AbkeError("CONNECTION", "The server has closed");
    const [best] = this.runners.toSorted((a, b) => a.calls - b.calls || a.leases - b.leases);
    if (best && (best.calls + best.leases === 0 || this.#runners.length >= this.#size)) return best;
    const fresh = new PoolRunner(this.#size ? "worker" : "here");
    this.#runners.push(fresh);
    return fresh;
  }

  /** Runs a job on the least loaded runner. */
  async run<Result>(job: (runner: Runner) => Promise<Result>): Promise<Result> {
    const runner = this.pick();
    const release = runner.lease();
    try {
      return await job(runner);
    } finally {
      release();
    }
  }

  /** Stops every worker. Calls that are still running there fail. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#runners.splice(0).map((runner) => runner.stop()));
  }
}
