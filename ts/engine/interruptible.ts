import { signalOption } from "./abort.js";
import { AbkeError } from "./errors.js";
import { integerOption } from "./options.js";

/** Longer than a server's default wait for approval. */
const DEFAULT_TIMEOUT_MS = 180_000;

/** Runs `work` with a signal that fires, with an `AbkeError`, on the caller's abort or timeout. Then it rejects at once. */
export function interruptible<Result>(
  options: { signal?: AbortSignal; timeout?: number },
  subject: string,
  work: (stop: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { timeout = DEFAULT_TIMEOUT_MS } = options;
  integerOption(timeout, "timeout", 1);
  const signal = signalOption(options.signal);
  const stop = new AbortController();
  const abort = (): void => stop.abort(new AbkeError("ABORTED", `${subject} was aborted`, { cause: signal?.reason }));
  const expire = (): void => stop.abort(new AbkeError("TIMEOUT", `${subject} passed its timeout of ${timeout} ms`));
  const timer = setTimeout(expire, timeout);
  signal?.addEventListener("abort", abort);

  return new Promise<Result>((resolve, reject) => {
    stop.signal.addEventListener("abort", () => reject(stop.signal.reason));
    if (signal?.aborted) abort();
    else work(stop.signal).then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  });
}
