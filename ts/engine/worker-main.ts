/** What runs inside a worker, in browsers and in Node. The build bundles it into one script. */

import { Instances } from "./instance.js";

/** A module travels with its first job, and by number after that. */
export interface Job {
  id: number;
  moduleId: number;
  module?: WebAssembly.Module;
  request: Uint8Array;
}

/** A job's answer, or the cause of its trap. The first message, with `id` 0, says that the worker has started. */
export interface Reply {
  id: number;
  answer?: Uint8Array;
  trap?: string;
}

interface Port {
  onmessage: ((event: { data: Job }) => void) | null;
  postMessage(reply: Reply, transfer?: Transferable[]): void;
}

export function serve(port: Port): void {
  const instances = new Instances();
  const modules = new Map<number, WebAssembly.Module>();
  port.onmessage = async ({ data: { id, moduleId, module, request } }) => {
    if (module) modules.set(moduleId, module);
    try {
      const answer = (await instances.of(modules.get(moduleId) as WebAssembly.Module)).run(request);
      port.postMessage({ id, answer }, [answer.buffer]);
    } catch (error) {
      port.postMessage({ id, trap: error instanceof Error ? error.message : "unknown cause" });
    }
  };
  port.postMessage({ id: 0 });
}
