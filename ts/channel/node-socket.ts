/** What `#socket` means in Node: `ws`, whose limits can be set, on every version. */

// biome-ignore assist/source/organizeImports: this must run just before `ws`
import { takeRequireBack } from "./lent-require.js";
import { WebSocket, WebSocketServer } from "ws";
import type { Bytes } from "../engine/bytes.js";
import { AbkeError } from "../engine/errors.js";
import { PingCounter } from "./ping-counter.js";
import {
  CLOSE,
  type Dial,
  errorFromClose,
  MAX_FRAME_BYTES,
  misbehaved,
  type Socket,
  type SocketEvents,
  subprotocolOf,
  VERSIONS,
} from "./socket.js";

takeRequireBack();

/** The server takes `ws` from here, so that it is always loaded as above. */
export function createSocketServer(options: WebSocket.ServerOptions): WebSocketServer {
  return new WebSocketServer({ ...WS_OPTIONS, ...options });
}

/** For both ends. They bound a frame's size, and the fragments and reads that it may be split into. */
export const WS_OPTIONS = {
  maxPayload: MAX_FRAME_BYTES,
  maxFragments: 256,
  maxBufferedChunks: 4096,
  perMessageDeflate: false,
} as const;

/** Passes on the events of a `ws` socket. */
export function attach(socket: WebSocket, events: SocketEvents): Socket {
  socket.on("open", () => events.opened());
  socket.on("message", (data, isBinary) => events.message(isBinary ? (data as Bytes) : ""));
  socket.on("close", (code) => events.closed(code));
  socket.on("error", (cause: NodeJS.ErrnoException) => {
    if (cause.code?.startsWith("WS_ERR_")) events.failed(misbehaved(`it sent a bad frame (${cause.message})`));
    else events.failed(new AbkeError("CONNECTION", `The connection failed: ${cause.message || cause.code}`, { cause }));
  });
  const pings = new PingCounter();
  function countPing(): void {
    if (!pings.floods()) return;
    socket.off("ping", countPing).off("pong", countPing);
    events.failed(misbehaved("it floods the connection with WebSocket pings or pongs"));
    // Waiting for an answer to the close would mean reading the rest of the flood.
    socket.terminate();
  }
  return socket.on("ping", countPing).on("pong", countPing);
}

export const dial: Dial = (url, events) => {
  const socket = new WebSocket(url, VERSIONS.map(subprotocolOf), WS_OPTIONS);
  socket.on("unexpected-response", (_request, { statusCode }) => {
    const message = `The server answered with HTTP status ${statusCode}, not a login. Check the URL and its path`;
    const busy = statusCode === 429 || statusCode === 503;
    events.failed(busy ? errorFromClose(CLOSE.busy) : new AbkeError("CONNECTION", message));
  });
  return attach(socket, events);
};
