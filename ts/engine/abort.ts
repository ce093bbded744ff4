import { AbkeError, invalidArgument } from "./errors.js";

/** Checks a caller's `signal` option. */
export function signalOption(signal: unknown): AbortSignal | undefined {
  if (signal === undefined) return undefined;
  if (typeof (signal as AbortSignal | null)?.addEventListener === "function") return signal as AbortSignal;
  throw invalidArgument("signal must be an AbortSignal");
}

/** A caller's abort as our error. `AbortSignal.timeout` counts as a timeout. */
export function abortError({ reason }: AbortSignal): AbkeError {
  if (reason?.name === "TimeoutError") return new AbkeError("TIMEOUT", "The signal's time ran out", { cause: reason });
  return new AbkeError("ABORTED", "The call was aborted by its signal", { cause: reason });
}

/** Calls `listener` when `signal` aborts, or now if it has. The result stops the listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener, { once: true });
  return () => signal.removeEventListener("abort", listener);
}

/** Settles as `work` does, or rejects with the signal's reason if that comes first. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const forget = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(forget);
  });
}
