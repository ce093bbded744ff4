import { type Remote, remote } from "../../bench/remote.js";
import type { Service } from "../../bench/service.js";

/** A worker for one case. It ends when `signal` fires, or with the worker that started it. */
export function startWorker(signal?: AbortSignal): Remote<Service> {
  signal?.throwIfAborted();
  const started = remote<Service>((hear) => {
    const worker = new Worker("/benchmarks.worker.js", { type: "module" });
    worker.onmessage = ({ data }) => hear(data);
    worker.onerror = ({ message }) => hear({ error: message ?? "The worker could not start" });
    return { post: (request) => worker.postMessage(request), stop: () => worker.terminate() };
  });
  signal?.addEventListener("abort", started.stop);
  return started;
}
