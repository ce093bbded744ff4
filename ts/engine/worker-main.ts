/** What runs inside a worker, in browsers and in Node. The build bundles it into one script. */

import { runHere } from "./scheduler.js";

/** A module travels with its first job, and by number after that. */
export interface Job {
  id: number;
  moduleId: number;
  module?: WebAssembly.Module;
  request: Uint8Array;
}

/** What a worker is told: to do a job, or to give up the job of that `id`. */
export type Order = Job | { cancel: number };

/** A job's answer, or the cause of its trap. The first message, with `id` 0, says that the worker has started. */
export interface Reply {
  id: number;
  answer?: Uint8Array;
  trap?: string;
}

interface Port {
  onmessage: ((event: { data: Order }) => void) | null;
  postMessage(reply: Reply, transfer?: Transferable[]): void;
}

/** Does jobs one at a time, in order. They run in slices here too, so that a cancellation can get through. */
export function serve(port: Port): void {
  const modules = new Map<number, WebAssembly.Module>();
  const unfinished = new Map<number, AbortController>();
  let previous = Promise.resolve();

  async function work({ id, moduleId, request }: Job, signal: AbortSignal): Promise<void> {
    try {
      const answer = await runHere(modules.get(moduleId) as WebAssembly.Module, request, signal);
      port.postMessage({ id, answer }, [answer.buffer]);
    } catch (error) {
      port.postMessage({ id, trap: error instanceof Error ? error.message : "unknown cause" });
    }
    unfinished.delete(id);
  }

  port.onmessage = ({ data: order }) => {
    if ("cancel" in order) return unfinished.get(order.cancel)?.abort();
    if (order.module) modules.set(order.moduleId, order.module);
    const stopper = new AbortController();
    unfinished.set(order.id, stopper);
    previous = previous.then(() => work(order, stopper.signal));
  };
  port.postMessage({ id: 0 });
}
