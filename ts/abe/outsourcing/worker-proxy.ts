/** Self-outsourcing: the proxy is another thread of the same program. */

import { signalOption } from "../../engine/abort.js";
import type { Bytes } from "../../engine/bytes.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { refuseOptions } from "../../engine/options.js";
import type { Runner } from "../../engine/runner.js";
import { startWebWorker, WorkerRunner } from "../../engine/worker.js";
import { transformHeader } from "../header.js";
import type { TransformKey } from "../keys.js";
import type { Transformer } from "./open.js";

/** Where a worker proxy's jobs run. */
export interface Workers {
  /** A live worker. One that has died is replaced. */
  pick(): Runner;
  close(): Promise<void>;
}

/**
 * A worker that does the pairings of `decrypt`. It gets transform keys and headers, and never a retrieval key.
 *
 * @example
 * const proxy = await startWorkerProxy();
 * const bytes = await decrypt(key, sealed, { proxy });
 * await proxy.close();
 */
export class WorkerProxy implements Transformer {
  #workers: Workers | undefined;

  /** Use `startWorkerProxy`. */
  constructor(workers: Workers) {
    this.#workers = workers;
  }

  /** The short form of a header. `decrypt` calls this. */
  async transform(key: TransformKey, header: Bytes, signal?: AbortSignal): Promise<Bytes> {
    if (!this.#workers) throw invalidArgument("This worker proxy was closed. Start another");
    return transformHeader(key, header, signalOption(signal), this.#workers.pick()).catch((error: unknown) => {
      throw this.#workers ? error : new AbkeError("ABORTED", "The worker proxy was closed");
    });
  }

  /** Stops the worker. Calls that are waiting for it fail with `ABORTED`. */
  async close(): Promise<void> {
    refuseOptions(arguments[0], "close");
    const workers = this.#workers;
    this.#workers = undefined;
    await workers?.close();
  }
}

/**
 * Starts a Web Worker to pass as `proxy`. In Node, take the function of this name from `abke/server`.
 *
 * @example
 * const proxy = await startWorkerProxy();
 * const bytes = await decrypt(key, sealed, { proxy });
 * await proxy.close();
 * @throws {AbkeError} `UNSUPPORTED_PLATFORM` if no Web Worker can start, `CONNECTION` if its script cannot be
 * fetched, `INVALID_ARGUMENT` for any option
 */
export async function startWorkerProxy(): Promise<WorkerProxy> {
  refuseOptions(arguments[0], "startWorkerProxy in a page");
  let worker = new WorkerRunner(startWebWorker);
  if (!(await worker.started)) {
    if (worker.downloadError) throw worker.downloadError;
    const advice = 'A page needs worker-src blob: in its policy. In Node, import startWorkerProxy from "abke/server"';
    throw new AbkeError("UNSUPPORTED_PLATFORM", `No Web Worker could start. ${advice}`);
  }
  return new WorkerProxy({
    pick() {
      if (worker.dead) worker = new WorkerRunner(startWebWorker);
      return worker;
    },
    close: async () => worker.terminate(),
  });
}
