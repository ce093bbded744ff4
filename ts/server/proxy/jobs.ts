import { onAbort } from "../../engine/abort.js";
import type { Runner } from "../../engine/runner.js";
import { WorkerPool } from "../worker-pool.js";
import { busy } from "./refusals.js";

/** Gives each worker one job at a time. The rest wait here in order, and one whose signal aborts leaves the line. */
export class Jobs {
  readonly #pool: WorkerPool;
  readonly #places: number;
  readonly #limit: number;
  readonly #waiting = new Set<() => void>();
  #running = 0;

  constructor(workers: number, limit: number) {
    this.#pool = new WorkerPool(workers);
    this.#places = Math.max(workers, 1);
    this.#limit = limit;
  }

  async run<Result>(job: (runner: Runner) => Promise<Result>, signal: AbortSignal): Promise<Result> {
    signal.throwIfAborted();
    if (this.#running + this.#waiting.size >= this.#limit) throw busy();
    if (this.#running < this.#places) this.#running++;
    else await this.#turn(signal);
    try {
      return await this.#pool.run(job);
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#running--;
    }
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  /** Resolves when a finished job hands over its place. */
  #turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        this.#waiting.delete(start);
        forget();
        resolve();
      };
      this.#waiting.add(start);
      const forget = onAbort(signal, () => {
        this.#waiting.delete(start);
        reject(signal.reason);
      });
    });
  }
}
