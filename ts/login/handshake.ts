/** What both sides of the handshake share. docs/formats/handshake.md specifies the messages. */

import type { PseudonymRequest } from "../engine/operations/login.js";
import type { PolicyDescription } from "../policy/index.js";

export type { Flight, PseudonymRequest, SessionSecrets } from "../engine/operations/login.js";
export type { Version } from "../engine/version.js";

/**
 * What a server asks of a visitor. Every part comes from the server, so show it as text.
 *
 * @example
 * const approve = ({ audience, summary }: LoginRequest) => confirm(`${audience} will learn ${summary}`);
 */
export interface LoginRequest extends PolicyDescription {
  /** The origin that was dialled, which the server has confirmed as its own. */
  audience: string;
  /** The names of the issuers whose credentials the login needs. */
  issuers: string[];
  /** The one fact that the server will learn, with `today` and `now` resolved. */
  policy: string;
  /** Set if the server will also recognise the holder whenever they return. It takes `pseudonyms: true`. */
  pseudonym?: PseudonymRequest;
}

/** The length of a hello: a version, an X25519 share and an ML-KEM-768 key. */
export const HELLO_BYTES = 1217;
