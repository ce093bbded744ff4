/** Calls into WebAssembly in a worker. */

import { onAbort } from "./abort.js";
import { startBlobWorker } from "./blob-worker.js";
import type { Bytes } from "./bytes.js";
import { download } from "./download.js";
import { AbkeError } from "./errors.js";
import { here, type Runner, runnerOver } from "./runner.js";
import { runHere } from "./scheduler.js";
import type { Order, Reply } from "./worker-main.js";

/** A started Web Worker or worker thread. */
export interface Thread {
  post(order: Order, transfer: ArrayBuffer[]): void;
  terminate(): void;
}

/** Starts a thread that runs `script`, then calls `abkeWorker.serve` with its port. */
export type StartThread = (script: string, events: { reply(reply: Reply): void; died(): void }) => Thread;

interface Waiter {
  resolve(answer: Uint8Array): void;
  reject(error: Error): void;
}

/** One worker. Once it has died, its calls fail as `INTERNAL` and its handles are gone. */
export class WorkerRunner implements Runner {
  /** Whether the worker came up. */
  readonly started: Promise<boolean>;
  /** Set if its script could not be fetched, in which case a later worker may still start. */
  downloadError: AbkeError | undefined;
  readonly call = runnerOver((module, request, signal) => this.run(module, request, signal)).call;
  readonly #waiters = new Map<number, Waiter>();
  readonly #moduleIds = new Map<WebAssembly.Module, number>();
  #thread: Thread | undefined;
  #lastId = 0;
  #dead = false;

  constructor(start: StartThread) {
    this.started = this.#start(start).then(
      () => true,
      (error: unknown) => {
        if (error instanceof AbkeError && error.code === "CONNECTION") this.downloadError = error;
        this.terminate();
        return false;
      },
    );
  }

  async #start(start: StartThread): Promise<void> {
    const script = await download(() => import("./generated/worker-script.js"), "default", "its worker");
    await new Promise((resolve, reject) => {
      if (this.#dead) throw new Error("stopped before it started");
      this.#waiters.set(0, { resolve, reject });
      this.#thread = start(script, { reply: (reply) => this.#settle(reply), died: () => this.terminate() });
    });
  }

  get dead(): boolean {
    return this.#dead;
  }

  /** Runs an encoded request, which moves to the worker. Once `signal` aborts, the worker gives it up. */
  async run(module: WebAssembly.Module, request: Bytes, signal?: AbortSignal): Promise<Uint8Array> {
    await this.started;
    if (this.#dead) throw workerDied();
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const known = this.#moduleIds.get(module);
    this.#moduleIds.set(module, known ?? id);
    const answer = new Promise<Uint8Array>((resolve, reject) => this.#waiters.set(id, { resolve, reject }));
    this.#thread?.post({ id, moduleId: known ?? id, module: known ? undefined : module, request }, [request.buffer]);
    if (!signal) return answer;
    const forget = onAbort(signal, () => {
      this.#thread?.post({ cancel: id }, []);
      this.#waiters.get(id)?.reject(signal.reason);
    });
    return answer.finally(forget);
  }

  terminate(): void {
    if (this.#dead) return;
    this.#dead = true;
    this.#thread?.terminate();
    for (const { reject } of this.#waiters.values()) reject(workerDied());
    this.#waiters.clear();
  }

  #settle({ id, answer = new Uint8Array(), trap }: Reply): void {
    const waiter = this.#waiters.get(id);
    this.#waiters.delete(id);
    if (trap === undefined) waiter?.resolve(answer);
    else waiter?.reject(new Error(trap));
  }
}

function workerDied(): AbkeError {
  return new AbkeError("INTERNAL", "The worker that ran this call has stopped. Try again");
}

export const startWebWorker: StartThread = (script, { reply, died }) => {
  const { worker, stop } = startBlobWorker(`${script}abkeWorker.serve(self);`, "abke");
  worker.onmessage = (event) => reply(event.data);
  worker.onmessageerror = died;
  worker.onerror = (event) => {
    event.preventDefault();
    died();
  };
  return { post: (order, transfer) => worker.postMessage(order, transfer), terminate: stop };
};

let pageWorker: WorkerRunner | undefined;
let workersAreBlocked = false;

/**
 * Where a job should run: a large one on a page goes to a worker, if one can start. Anything else runs on this
 * thread, in slices. Keep the runner for all the calls that share a handle.
 */
export function runnerFor(job: { large: boolean }): Runner {
  if (!job.large || workersAreBlocked || typeof document === "undefined" || typeof Worker !== "function") return here;
  if (!pageWorker || pageWorker.dead) pageWorker = new WorkerRunner(startWebWorker);
  const worker = pageWorker;
  return runnerOver(async (module, request, signal) => {
    if (await worker.started) return worker.run(module, request, signal);
    workersAreBlocked = !worker.downloadError;
    return runHere(module, request, signal);
  });
}
