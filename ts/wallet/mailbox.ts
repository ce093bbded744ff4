/** One end of the port between a page and the wallet. */

import { misbehaved } from "../channel/socket.js";
import { unlessAborted } from "../engine/abort.js";
import { AbkeError } from "../engine/errors.js";
import type { End } from "./messages.js";

/** An honest side is never more than a few messages ahead. */
const MAX_UNREAD = 4;

export class Mailbox<In, Out> {
  readonly #port: MessagePort;
  readonly #ended: AbortController;
  readonly #unread: In[] = [];
  #wake: () => void = () => {};

  /** `ended` is aborted, with an `AbkeError`, when the other side ends. Its owner may abort it too. */
  constructor(port: MessagePort, ended: AbortController) {
    this.#port = port;
    this.#ended = ended;
    port.onmessage = ({ data }) => {
      if (data?.type === "end") {
        const [code, message] = [data.code, data.message].map((part) => (typeof part === "string" ? part : undefined));
        ended.abort(new AbkeError((code as End["code"]) ?? "CONNECTION", message ?? "The other side has ended"));
      } else if (this.#unread.push(data) > MAX_UNREAD) {
        ended.abort(misbehaved("it sent out of turn"));
      }
      // An answer would come when this side's work next pauses, and so would show how long that work is.
      if (ended.signal.aborted) port.close();
      this.#wake();
    };
  }

  post(message: Out): void {
    this.#port.postMessage(message);
  }

  async next(): Promise<In> {
    const { signal } = this.#ended;
    if (!this.#unread.length) await unlessAborted(new Promise<void>((resolve) => (this.#wake = resolve)), signal);
    signal.throwIfAborted();
    return this.#unread.shift() as In;
  }

  /** Nothing passes either way after this. */
  end({ code, message }: Omit<End, "type"> = {}): void {
    this.#port.postMessage({ type: "end", code, message } satisfies End);
    this.#port.close();
  }
}
