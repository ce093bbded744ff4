/** The link that `connect` runs the handshake over: a connection, with an observer. */

import type { Connection } from "../channel/connection.js";
import { AbkeError } from "../engine/errors.js";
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

export function clientLink(connection: Connection, observe?: (message: HandshakeMessage) => void): Link {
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
      const sending = connection.send(message);
      // The close must not wait for the reason to be worked out, or its moment would give the reason away.
      if (declines) connection.close(new AbkeError("DECLINED", "The login was declined"));
      await sending;
      passed(message, "sent", declines);
      // Working out the reason would delay the socket's last packets, which this thread sends.
      if (declines) await connection.released;
    },
    async receive(maxBytes) {
      const message = await connection.receive(maxBytes);
      passed(message, "received");
      return message;
    },
  };
}
