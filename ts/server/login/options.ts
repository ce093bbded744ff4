import type { Server as HttpServer, IncomingMessage } from "node:http";
import { CHANNEL_LIMITS, CHANNEL_MINIMA, type ChannelLimits } from "../../channel/limits.js";
import type { RevocationList } from "../../credentials/revocation-list.js";
import type { ServerIdentity } from "../../login/identity.js";
import type { Circuits } from "../../policy/index.js";
import type { TrustedIssuers } from "./issuers.js";
import type { PseudonymChoice } from "./pseudonyms.js";
import type { ServerSession } from "./server-session.js";

/**
 * The bounds on a server, beside those on each session. Times are in milliseconds.
 *
 * @example
 * await createServer({ ...options, limits: { connections: 1000, messageBytes: 4096 } });
 */
export interface ServerLimits extends ChannelLimits {
  /** Open connections, at any stage. One more gets `BUSY`. Default: 10,000. */
  connections: number;
  /** Logins between the client's key and their end, where the work and the memory go. Default: 256. */
  logins: number;
  /** Bytes of offers that clients have yet to read. Past it, the oldest of those clients is cut off. Default: 64 MiB. */
  offerBytes: number;
  /** Garblings kept ready for a policy, in each worker. 0 keeps none. Default: 2. */
  garblings: number;
  /** How long a new connection has to send its hello. Default: 30,000. */
  helloTimeout: number;
  /** How long a client has to answer the offer, while a person reads it. Default: 120,000. */
  approvalTimeout: number;
  /** How long a client has for each later message, and `admit`, `policy` or `pseudonym` for its answer. Default: 60,000. */
  stepTimeout: number;
  /** How long `close` lets logins and sessions finish. Default: 5,000. */
  drainTimeout: number;
}

export const SERVER_LIMITS: ServerLimits = {
  ...CHANNEL_LIMITS,
  connections: 10_000,
  logins: 256,
  offerBytes: 64 * 1024 * 1024,
  garblings: 2,
  helloTimeout: 30_000,
  approvalTimeout: 120_000,
  stepTimeout: 60_000,
  drainTimeout: 5_000,
};

export const SERVER_MINIMA: Partial<ServerLimits> = { ...CHANNEL_MINIMA, garblings: 0, drainTimeout: 0 };

/**
 * What `onError` is told beside the error.
 *
 * @example
 * const onError = (error: Error, { routine }: ErrorContext) => routine || log.error(error);
 */
export interface ErrorContext {
  /** The connection's upgrade request. */
  request: IncomingMessage;
  /** True for what visitors and networks do every day: a decline, a timeout, a cut, a cheat. False for your faults and ours. */
  routine: boolean;
}

/**
 * The options of `createServer`. Give either `port` or `server`.
 *
 * @example
 * await createServer({ issuers, policy: "student", server: http, path: "/login", audience, onSession });
 */
export interface ServerOptions {
  /** The keys whose credentials count, under each issuer's name: `{ gov: [key] }`. */
  issuers: TrustedIssuers;
  /** What a visitor must show. Build text that holds a visitor's input with the `policy` template. */
  policy: string | ((request: IncomingMessage) => string | Promise<string>);
  /** Asks each visitor for a name that is theirs alone at this site, which is then `session.pseudonym`. */
  pseudonym?: PseudonymChoice | ((request: IncomingMessage) => PseudonymChoice | Promise<PseudonymChoice>);
  /** The list of each revocable key. A key with no current list lets nobody in. See `setRevocations`. */
  revocations?: readonly RevocationList[];
  /** Called for each login that succeeds. The session stays open when this returns, and ends if it throws. */
  onSession(session: ServerSession): unknown;
  /** The port to listen on. With 0, any free one. */
  port?: number;
  /** The address to listen on. Default: `"127.0.0.1"`. */
  host?: string;
  /** An `http` or `https` server to join. It may start to listen later. */
  server?: HttpServer;
  /** The one path to serve, such as `"/login"`. Default: any. */
  path?: string;
  /** The origins that clients dial, such as `"wss://chat.example"`. Needed unless the port is a loopback one. */
  audience?: string | readonly string[];
  /** The origins of pages that may connect, beside each audience's own. Each offer lists them, for wallets. */
  origins?: string | readonly string[];
  /** Signs each handshake, so that clients can pin `identity.publicKey`. */
  identity?: ServerIdentity;
  /** Bristol Fashion circuits that the policy may call, by name. */
  circuits?: Circuits;
  /** Sees each request before any cryptography. Unless it answers `true`, the client gets `BUSY`. */
  admit?(request: IncomingMessage): boolean | Promise<boolean>;
  /**
   * Hears once of each connection that fails: an `AbkeError`, or whatever one of your callbacks threw.
   * It also hears `EXPIRED` of a revocable key that has no current list.
   * Without it, only failures that are not routine are printed.
   */
  onError?(error: Error, context: ErrorContext): unknown;
  /** The most worker threads to start. With 0, the work runs on this thread. Default: one for each core, up to 8. */
  workers?: number;
  /** Bounds and deadlines. Each has a default. */
  limits?: Partial<ServerLimits>;
}

export const OPTION_NAMES: readonly (keyof ServerOptions)[] = [
  "issuers",
  "policy",
  "pseudonym",
  "revocations",
  "onSession",
  "port",
  "host",
  "server",
  "path",
  "audience",
  "origins",
  "identity",
  "circuits",
  "admit",
  "onError",
  "workers",
  "limits",
];
