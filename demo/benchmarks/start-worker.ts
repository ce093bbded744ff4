import { type Remote, remote } from "../../bench/remote.js";
import type { Service } from "../../bench/service.js";
import { NO_ANSWER } from "../shared/api.js";

/** A worker for one case. It ends when `signal` fires, or with the worker that started it. */
export function startWorker(signal?: AbortSignal): Remote<Service> {
  signal?.throwIfAborted();
  const started = remote<Service>((hear, end) => {
    const worker = new Worker("/benchmarks.worker.js", { type: "module" });
    worker.onmessage = ({ data }) => hear(data);
    // A script that could not be fetched gives an event with no message.
    worker.onerror = ({ message }) => end(message ?? NO_ANSWER);
    return { post: (request) => worker.postMessage(request), stop: () => worker.terminate() };
  });
  signal?.addEventListener("abort", started.stop);
  return started;
}
