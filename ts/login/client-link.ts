/** The client's end of a wire, during the handshake. */

import { dial as dialInBrowser } from "../channel/browser-socket.js";
import { MAX_IN_FLIGHT_BYTES } from "../channel/records.js";
import { CLOSE, type Dial } from "../channel/socket.js";
import { Wire } from "../channel/wire.js";
import { AbkeError, asAbkeError } from "../engine/errors.js";
import type { Link } from "./handshake.js";

const NAMES = ["hello", "offer", "key", "challenge", "commit", "open", "reveal", "accept"] as const;

/**
 * What `onHandshake` is told.
 *
 * @example
 * await connect(url, { credentials, approve, onHandshake: ({ name, bytes }) => console.log(name, bytes) });
 */
export interface HandshakeMessage {
  name: (typeof NAMES)[number] | "decline";
  direction: "sent" | "received";
  bytes: number;
  /** The time since the message before, or since the socket opened. For `key` it includes the wait for `approve`. */
  ms: number;
}

/** A page with no bundler and no import map cannot resolve `#socket`, so only Node asks for it. */
async function platformDial(): Promise<Dial> {
  return globalThis.process?.versions?.node ? (await import("#socket")).dial : dialInBrowser;
}

/** Opens a wire, which closes when `stop` fires. */
export async function dialWire(url: URL, stop: AbortSignal): Promise<Wire> {
  let wire: Wire;
  try {
    const dial = await platformDial();
    stop.throwIfAborted();
    // Records may come while the last message is still being checked. No close code tells a server why a login ended.
    const options = { earlyBytes: MAX_IN_FLIGHT_BYTES, handshakeCloseCode: CLOSE.normal };
    wire = new Wire((events) => dial(url.href, events), options);
  } catch (error) {
    throw asAbkeError(error, "CONNECTION", `Cannot connect to ${url.origin}`);
  }
  stop.addEventListener("abort", () => wire.close(stop.reason));
  if (await wire.opened()) return wire;

  const error = await wire.ended;
  if (error.code !== "CONNECTION") throw error;
  const advice = "Check the URL, and that the server is running and allows this origin";
  throw new AbkeError("CONNECTION", `Cannot connect to ${url.origin}. ${advice}. ${error.message}`, { cause: error });
}

export function clientLink(wire: Wire, observe?: (message: HandshakeMessage) => void): Link {
  let count = 0;
  let last = performance.now();

  function passed(message: Uint8Array, direction: HandshakeMessage["direction"], declines = false): void {
    const name = declines ? "decline" : (NAMES[count++] as HandshakeMessage["name"]);
    const now = performance.now();
    try {
      observe?.({ name, direction, bytes: message.length, ms: now - last });
    } catch (error) {
      // A login must not end in a way that depends on an observer.
      console.error("abke: onHandshake threw an exception.", error);
    }
    last = now;
  }

  return {
    async send(message, { declines = false } = {}) {
      const sending = wire.send(message);
      // Before the reason is worked out, or the moment of the close would give it away.
      if (declines) wire.close(new AbkeError("DECLINED", "The login was declined"));
      await sending;
      passed(message, "sent", declines);
      // The socket's last packets need this thread too.
      if (declines) await wire.released;
    },
    async receive(maxBytes) {
      const message = await wire.receive(maxBytes);
      passed(message, "received");
      return message;
    },
  };
}
