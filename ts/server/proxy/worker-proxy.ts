import { WorkerProxy } from "../../abe/outsourcing/worker-proxy.js";
import { checkOptions, integerOption } from "../../engine/options.js";
import { WorkerPool, workersOption } from "../worker-pool.js";

/**
 * Makes worker threads to pass as `proxy` to `decrypt`. Idle ones do not keep the process alive.
 *
 * @example
 * const proxy = await startWorkerProxy({ workers: 2 }); // the default is 1
 * const records = await Promise.all(files.map((sealed) => decrypt(key, sealed, { proxy })));
 * await proxy.close();
 * @throws {AbkeError} `INVALID_ARGUMENT`
 */
export async function startWorkerProxy(options?: { workers?: number }): Promise<WorkerProxy> {
  const { workers = 1 } = checkOptions(options, "startWorkerProxy", ["workers"]);
  return new WorkerProxy(new WorkerPool(workersOption(integerOption(workers, "workers", 1))));
}
