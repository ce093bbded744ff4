import type { Message, Session } from "abke/wallet";

/** The next message, or `undefined` once the session has closed or `signal` has fired. A hung server cannot hold it up. */
export function nextMessage(session: Session, signal: AbortSignal): Promise<Message | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    if (signal.aborted) return giveUp();
    signal.addEventListener("abort", giveUp);
    session
      .receive()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", giveUp));
  });
}
