/** Tells `onHandshake` of the messages that pass over a link. */

import type { Version } from "./handshake.js";
import type { Link } from "./link.js";

const NAMES = {
  1: ["hello", "offer", "key", "challenge", "commit", "open", "reveal", "accept"],
  2: ["hello", "offer", "key", "challenge", "finish"],
} as const;

/**
 * What `onHandshake` is told.
 *
 * @example
 * await connect(url, { credentials, approve, onHandshake: ({ name, bytes }) => console.log(name, bytes) });
 */
export interface HandshakeMessage {
  /** A login ends with `finish`. With a server that has only version 1, `commit` to `accept` take its place. */
  name: (typeof NAMES)[Version][number] | "decline";
  direction: "sent" | "received";
  bytes: number;
  /**
   * The time since the message before, or since the socket opened. For `key` it includes the wait for `approve`.
   * A decline is reported once the connection has closed.
   */
  ms: number;
}

export function observed(link: Link, version: Version, observe?: (message: HandshakeMessage) => void): Link {
  let count = 0;
  let last = performance.now();

  function passed(message: Uint8Array, direction: HandshakeMessage["direction"], declines = false): void {
    const name = declines ? "decline" : (NAMES[version][count++] as HandshakeMessage["name"]);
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
    async send(message, options) {
      await link.send(message, options);
      passed(message, "sent", options?.declines);
    },
    async receive(maxBytes) {
      const message = await link.receive(maxBytes);
      passed(message, "received");
      return message;
    },
  };
}
