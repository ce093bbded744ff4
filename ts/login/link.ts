/** What the client's handshake runs over. A socket is one such link, and a `MessagePort` can be another. */

import type { Connection } from "../channel/connection.js";
import { AbkeError } from "../engine/errors.js";

/** Carries whole messages, in order. Both methods reject with an `AbkeError` once the link has ended. */
export interface Link {
  /** After a message that `declines`, this resolves only once the link is gone, so that no later work can be timed. */
  send(message: Uint8Array, options?: { declines?: boolean }): Promise<void>;
  /** The next message. None over `maxBytes` is valid, so a link may refuse one unread, with `LIMIT_EXCEEDED`. */
  receive(maxBytes: number): Promise<Uint8Array>;
}

/** The link over a WebSocket's connection. */
export function socketLink(connection: Connection): Link {
  return {
    async send(message, { declines = false } = {}) {
      // Version 2 reads nothing after its last message, so a repeated challenge has to be noticed before it.
      if (connection.version > 1 && !declines) connection.checkTurn();
      const sending = connection.send(message);
      // The close must not wait for the reason to be worked out, or its moment would give the reason away.
      if (declines) connection.close(new AbkeError("DECLINED", "The login was declined"));
      await sending;
      // Working out the reason would delay the socket's last packets, which this thread sends.
      if (declines) await connection.released;
    },
    receive: (maxBytes) => connection.receive(maxBytes),
  };
}
