/** What both sides of the handshake share. docs/formats/handshake.md specifies the messages. */

import type { Bytes } from "../engine/bytes.js";

/** What a login leaves each side with, 32 bytes each. One side's `send` is the other's `receive`. */
export interface SessionSecrets {
  send: Bytes;
  receive: Bytes;
  exporter: Bytes;
}

/**
 * What a server asks of a visitor. Every part comes from the server, so show it as text.
 *
 * @example
 * const approve = ({ audience, policy }: LoginRequest) => confirm(`${audience} asks: ${policy}`);
 */
export interface LoginRequest {
  /** The origin that was dialled, which the server has confirmed as its own. */
  audience: string;
  /** The names of the issuers whose credentials the login needs. */
  issuers: string[];
  /** The one fact that the server will learn, with `today` and `now` resolved. */
  policy: string;
}

/** Carries whole messages. Both methods reject with an `AbkeError` on close, timeout, abort or excess. */
export interface Link {
  /** After a message that `declines`, this resolves only once the link is gone, so that no later work can be timed. */
  send(message: Uint8Array, options?: { declines?: boolean }): Promise<void>;
  receive(maxBytes: number): Promise<Uint8Array>;
}

/** A message to send, and the most bytes that its answer may have. */
export interface Flight {
  message: Bytes;
  maxNextBytes: number;
}

/** The length of a hello: a version, an X25519 share and an ML-KEM-768 key. */
export const HELLO_BYTES = 1217;
