/** The little that abke needs of a WebSocket, so that one client runs on a browser's and on `ws`. */

import type { Bytes } from "../engine/bytes.js";
import { AbkeError, type ErrorCode } from "../engine/errors.js";
import type { Version } from "../engine/version.js";

export type { Version };

/** The versions of the handshake, newest first. A client offers all, and a server takes the first that is offered. */
export const VERSIONS = [2, 1] as const satisfies Version[];

export function subprotocolOf(version: Version): string {
  return `abke.v${version}`;
}

/** The newest version that one of these subprotocols names. */
export function newestVersion(subprotocols: readonly string[]): Version | undefined {
  return VERSIONS.find((version) => subprotocols.includes(subprotocolOf(version)));
}

/** The most that one frame carries of a message. */
export const PIECE_BYTES = 64 * 1024;
/** A piece, a record's type and its tag. */
export const MAX_FRAME_BYTES = PIECE_BYTES + 1 + 16;

export interface Socket {
  /** The subprotocol that the server has taken, once the socket is open. */
  readonly protocol: string;
  /** Bytes that have been sent but have not yet left this process. */
  readonly bufferedAmount: number;
  send(frame: Bytes): void;
  close(code: number): void;
  /** Drops the connection without waiting for the other side. Browsers cannot. */
  terminate?(): void;
}

export interface SocketEvents {
  opened(): void;
  message(data: Bytes | string): void;
  /** A fault whose cause is known. `closed` follows. */
  failed(error: AbkeError): void;
  closed(code: number): void;
}

/** Starts to connect. No event fires before it returns. */
export type Dial = (url: string, events: SocketEvents) => Socket;

/** WebSocket close codes. Nothing authenticates them, so they only ever choose among errors. */
export const CLOSE = {
  normal: 1000,
  shutdown: 1001,
  invalid: 4000,
  busy: 4001,
  notAdmitted: 4002,
  version: 4003,
  timeout: 4004,
  limit: 4005,
  internal: 4006,
} as const;

export function errorFromClose(code: number): AbkeError {
  const meanings: Record<number, [ErrorCode, string]> = {
    [CLOSE.shutdown]: ["CONNECTION", "The other side is shutting down"],
    [CLOSE.invalid]: ["CONNECTION", "The other side refused a message as invalid. It may have been changed on its way"],
    [CLOSE.busy]: ["BUSY", "The server is full. Try again later"],
    [CLOSE.notAdmitted]: ["BUSY", "The server did not admit this connection. Try again later"],
    [CLOSE.version]: ["UNSUPPORTED_VERSION", "The two sides speak different versions of abke. Upgrade the older one"],
    [CLOSE.timeout]: ["TIMEOUT", "The other side stopped waiting for this one"],
    [CLOSE.limit]: ["LIMIT_EXCEEDED", "The other side's limit on the size of a message, or on unread data, was passed"],
    [CLOSE.internal]: ["INTERNAL", "The other side failed. Its own log has the cause"],
  };
  const [errorCode, message] = meanings[code] ?? ["CONNECTION", `The connection was cut (close code ${code})`];
  return new AbkeError(errorCode, message);
}

/** How to tell the other side about a failure on this one. */
export function closeFromError({ code }: AbkeError): number {
  const codes: Partial<Record<ErrorCode, number>> = {
    DECLINED: CLOSE.normal,
    CONNECTION: CLOSE.shutdown,
    BUSY: CLOSE.busy,
    UNSUPPORTED_VERSION: CLOSE.version,
    TIMEOUT: CLOSE.timeout,
    LIMIT_EXCEEDED: CLOSE.limit,
    INTERNAL: CLOSE.internal,
  };
  return codes[code] ?? CLOSE.invalid;
}

export function misbehaved(what: string): AbkeError {
  return new AbkeError("PEER_MISBEHAVED", `The other side broke the protocol: ${what}`);
}
