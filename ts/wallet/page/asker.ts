/** The page that opened the wallet. All that it sends is hostile until checked. */

import { isSecureOrigin } from "../../channel/address.js";
import { misbehaved, VERSIONS } from "../../channel/socket.js";
import { isBytes } from "../../engine/bytes.js";
import { AbkeError } from "../../engine/errors.js";
import { Mailbox } from "../mailbox.js";
import { type Call, type FromPage, type FromWallet, MAX_PART_LENGTH, READY, WALLET_VERSION } from "../messages.js";

/** How long a page or its server may keep the visitor waiting. */
const PATIENCE_MS = 30_000;
const FAREWELL_MS = 2000;
const POLL_MS = 250;

function tooSlow(): AbkeError {
  return new AbkeError("TIMEOUT", `The wallet heard nothing for ${PATIENCE_MS} ms`);
}

function isPart(value: unknown): boolean {
  return (typeof value === "string" || isBytes(value)) && value.length <= MAX_PART_LENGTH;
}

function isOrigin(value: unknown): boolean {
  return typeof value === "string" && value.length < 512 && URL.canParse(value) && new URL(value).origin === value;
}

export class Asker {
  /** From the browser, and so the one thing about the asker that is shown. */
  readonly origin: string;
  /** Whether it is a whole window, whose address the visitor can see, on an origin that nobody on the path can pose as. */
  readonly isAccountable: boolean;
  readonly mailbox: Mailbox<FromPage, FromWallet>;
  readonly #call: Call & { version: unknown };
  readonly #ended = new AbortController();

  private constructor(opener: Window, { origin, data }: MessageEvent, port: MessagePort) {
    this.origin = origin;
    this.isAccountable = opener.top === opener && URL.canParse(origin) && isSecureOrigin(new URL(origin));
    this.mailbox = new Mailbox(port, this.#ended);
    this.#call = Object(data);
    setInterval(() => {
      if (!opener.closed) return;
      port.close();
      this.#ended.abort(new AbkeError("ABORTED", "The page was closed"));
    }, POLL_MS);
  }

  /** Takes the opener's first message, and no later one: an opener can be navigated to another origin. */
  static first(opener: Window): Promise<Asker> {
    const heard = new AbortController();
    return new Promise<Asker>((resolve, reject) => {
      function hear(event: MessageEvent): void {
        if (event.source !== opener) return;
        const [port] = event.ports;
        if (port) resolve(new Asker(opener, event, port));
        else reject(misbehaved("its first message has no port"));
      }
      addEventListener("message", hear, { signal: heard.signal });
      setTimeout(() => reject(tooSlow()), PATIENCE_MS);
      opener.postMessage(READY, "*");
    }).finally(() => heard.abort());
  }

  /** Fires with an `AbkeError` once the page has ended or gone. */
  get stop(): AbortSignal {
    return this.#ended.signal;
  }

  call(): Call {
    const call = this.#call;
    if (call.version !== WALLET_VERSION || (call.type === "login" && !VERSIONS.includes(call.handshake))) {
      throw new AbkeError("UNSUPPORTED_VERSION", "The page and the wallet speak different versions. Upgrade the older");
    }
    if (call.type === "add" && isPart(call.issuerKey) && isPart(call.offer)) return call;
    if (call.type === "login" && isOrigin(call.audience) && typeof call.pseudonyms === "boolean") {
      if (call.serverKey === undefined || isPart(call.serverKey)) return call;
    }
    throw misbehaved("its call is of no known form");
  }

  /** The next bytes from the page. */
  async bytes(maxBytes: number): Promise<Uint8Array> {
    const { message } = Object(await this.mailbox.next());
    if (isBytes(message) && message.length <= maxBytes) return message;
    throw misbehaved("it sent a message of the wrong form or size");
  }

  /** The next handshake message from the page's server. */
  receive(maxBytes: number): Promise<Uint8Array> {
    this.mailbox.post({ type: "receive", maxBytes });
    const timer = setTimeout(() => this.#ended.abort(tooSlow()), PATIENCE_MS);
    return this.bytes(maxBytes).finally(() => clearTimeout(timer));
  }

  /** Gives the page its result, and closes the window once the page has it, or else it might see the close first. */
  finish(result: FromWallet): void {
    this.mailbox.post(result);
    this.stop.addEventListener("abort", () => window.close());
    setTimeout(() => window.close(), FAREWELL_MS);
  }
}
