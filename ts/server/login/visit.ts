/** One connection, from its upgrade to its end. Whatever goes wrong here ends this connection alone. */

import type { IncomingMessage } from "node:http";
import type { WebSocket } from "ws";
import { Channel } from "../../channel/channel.js";
import { Connection } from "../../channel/connection.js";
import { attach } from "../../channel/node-socket.js";
import { WINDOW } from "../../channel/records.js";
import { CLOSE, closeFromError, MAX_FRAME_BYTES, type Version } from "../../channel/socket.js";
import { AbkeError, asAbkeError, type ErrorCode, invalidArgument } from "../../engine/errors.js";
import { HELLO_BYTES } from "../../login/handshake.js";
import type { Terms } from "../../login/server-handshake.js";
import type { Accepted, Logins, Peer } from "./logins.js";
import type { ErrorContext, ServerLimits, ServerOptions } from "./options.js";
import type { PseudonymChoice } from "./pseudonyms.js";
import { ServerSession } from "./server-session.js";
import type { Reader, UnreadOffers } from "./unread-offers.js";

/** What a visitor or the network can cause. Any other code means a fault in the settings, or in abke. */
const ROUTINE: readonly ErrorCode[] = [
  "DECLINED",
  "NOT_SATISFIED",
  "WRONG_AUTHORITY",
  "MALFORMED",
  "UNSUPPORTED_VERSION",
  "INTEGRITY",
  "PEER_MISBEHAVED",
  "CONNECTION",
  "TIMEOUT",
  "BUSY",
];

/** What all of a server's visits share. */
export interface Host extends Pick<ServerOptions, "admit" | "policy" | "pseudonym" | "onSession"> {
  limits: ServerLimits;
  logins: Logins;
  unreadOffers: UnreadOffers;
  /** The terms at this moment. A login keeps those that it began with. */
  terms(policy: string, pseudonym: PseudonymChoice, version: Version, request: IncomingMessage): Terms;
  loggedIn(): void;
  report(error: Error, code: ErrorCode, context: ErrorContext): void;
}

export class Visit implements Peer, Reader {
  readonly #host: Host;
  readonly #request: IncomingMessage;
  readonly #socket: WebSocket;
  readonly #connection: Connection;
  #channel: Channel | undefined;
  #saidHello = false;
  #handling = false;
  #reported = false;
  #recordsAtLastLook: number | undefined;

  constructor(host: Host, socket: WebSocket, request: IncomingMessage) {
    this.#host = host;
    this.#request = request;
    this.#socket = socket;
    this.#connection = new Connection((events) => attach(socket, events), { earlyBytes: MAX_FRAME_BYTES });
  }

  get left(): AbkeError | undefined {
    return this.#connection.error;
  }

  get hasSession(): boolean {
    return this.#channel !== undefined;
  }

  get isBehind(): boolean {
    return this.#connection.bufferedBytes > 0;
  }

  /** Resolves when the connection is gone, and never rejects. */
  async serve(): Promise<void> {
    try {
      const accepted = await this.#logIn();
      // A client that passed the window while its finish was being checked has lost the records that were held.
      if (this.left?.code === "PEER_MISBEHAVED") throw this.left;
      const failure = await this.#startSession(accepted).closed;
      if (failure) this.#fail(failure);
    } catch (error) {
      this.#fail(asAbkeError(error, "INTERNAL", "A login failed"));
    }
    await this.#connection.released;
    this.#host.unreadOffers.delete(this);
  }

  /** Turns the client away with a close code, which a browser can read. Resolves when it is gone. */
  refuse(error: AbkeError): Promise<void> {
    this.#fail(error);
    return this.#connection.released;
  }

  propose(offer: Uint8Array, maxBytes: number): Promise<Uint8Array> {
    this.#host.unreadOffers.add(this, offer.length);
    return this.#exchange(offer, maxBytes, "approvalTimeout");
  }

  ask(message: Uint8Array, maxBytes: number): Promise<Uint8Array> {
    // Only a client that has read its offer gets this far.
    this.#host.unreadOffers.delete(this);
    return this.#exchange(message, maxBytes, "stepTimeout");
  }

  dropForUnreadOffer(): void {
    this.#fail(new AbkeError("BUSY", "A client had not read its offer when limits.offerBytes was reached"));
    this.#connection.cut();
  }

  #exchange(message: Uint8Array, maxBytes: number, deadline: "approvalTimeout" | "stepTimeout"): Promise<Uint8Array> {
    // If the client has gone, `receive` says so, after any message that it left.
    this.#connection.send(message).catch(() => {});
    return this.#within(deadline, this.#connection.receive(maxBytes));
  }

  expectRecords(): void {
    this.#connection.holdEarly(WINDOW);
  }

  /** Called again and again during a drain. Closes what has nothing under way, and with `force` any session. */
  closeIfIdle(force: boolean): void {
    const channel = this.#channel;
    if (channel) {
      const quiet = channel.dataRecords === this.#recordsAtLastLook;
      this.#recordsAtLastLook = channel.dataRecords;
      if (force || (quiet && (!this.#handling || channel.awaited))) channel.close();
    } else if (!this.#saidHello) {
      this.#connection.close(shutdown());
    }
  }

  cut(): void {
    this.#connection.close(shutdown());
    this.#connection.cut();
  }

  async #logIn(): Promise<Accepted> {
    const { admit, policy, pseudonym = false, logins, limits } = this.#host;
    if (admit && (await this.#call("admit", admit)) !== true) {
      throw this.#fail(new AbkeError("BUSY", "admit refused this connection"), CLOSE.notAdmitted);
    }
    const hello = await this.#within("helloTimeout", this.#connection.receive(HELLO_BYTES));
    this.#saidHello = true;
    const text = typeof policy === "string" ? policy : await this.#call("policy", policy);
    if (typeof text !== "string") throw invalidArgument("The policy function must return a string");
    const choice = typeof pseudonym === "function" ? await this.#call("pseudonym", pseudonym) : pseudonym;
    const terms = this.#host.terms(text, choice, this.#connection.version, this.#request);

    // Keeps proxies from dropping a quiet connection while a person reads the offer.
    const keepAlive = setInterval(() => this.#socket.ping(), limits.heartbeat);
    return logins.run(this, terms, hello).finally(() => clearInterval(keepAlive));
  }

  #startSession({ accept, keys, ...learned }: Accepted): Channel {
    if (accept) this.#connection.send(accept).catch(() => {});
    const channel = new Channel(this.#connection, keys, this.#host.limits);
    this.#channel = channel;
    this.#host.loggedIn();
    this.#handle(new ServerSession(channel, keys.exporter, { ...learned, request: this.#request }), channel);
    return channel;
  }

  async #handle(session: ServerSession, channel: Channel): Promise<void> {
    const { onSession } = this.#host;
    this.#handling = true;
    try {
      await onSession(session);
    } catch (error) {
      // That the session has ended is no fault of the handler's, and `serve` reports it if it was a failure.
      if (!channel.endedWith(error)) this.#callbackThrew("onSession", error);
    }
    this.#handling = false;
  }

  /** Runs one of the operator's callbacks, for as long as the client stays. */
  #call<Result>(name: string, callback: (request: IncomingMessage) => Result | Promise<Result>): Promise<Result> {
    const calling = Promise.resolve(this.#request)
      .then(callback)
      .catch((error: unknown) => Promise.reject(this.#callbackThrew(name, error)));
    const { stepTimeout } = this.#host.limits;
    const timer = setTimeout(() => {
      this.#fail(new AbkeError("INTERNAL", `${name} gave no answer within limits.stepTimeout, ${stepTimeout} ms`));
    }, stepTimeout);
    return this.#connection.unlessEnded(calling).finally(() => clearTimeout(timer));
  }

  #within(deadline: keyof ServerLimits, receiving: Promise<Uint8Array>): Promise<Uint8Array> {
    const ms = this.#host.limits[deadline];
    const timer = setTimeout(() => {
      this.#connection.close(new AbkeError("TIMEOUT", `The client did not answer within limits.${deadline}, ${ms} ms`));
    }, ms);
    return receiving.finally(() => clearTimeout(timer));
  }

  #callbackThrew(name: string, thrown: unknown): AbkeError {
    const failure = new AbkeError("INTERNAL", `${name} threw an exception`, { cause: thrown });
    this.#reported = true;
    this.#host.report(thrown instanceof Error ? thrown : failure, "INTERNAL", {
      request: this.#request,
      routine: false,
    });
    return this.#fail(failure);
  }

  #fail(error: AbkeError, closeCode?: number): AbkeError {
    // A visitor can exceed a limit only in a session. Before that, the operator's own policy is too large.
    const routine = ROUTINE.includes(error.code) || (error.code === "LIMIT_EXCEEDED" && this.hasSession);
    if (this.#channel) this.#channel.fail(error);
    else this.#connection.close(error, closeCode ?? (routine ? closeFromError(error) : CLOSE.internal));
    if (!this.#reported) this.#host.report(error, error.code, { request: this.#request, routine });
    this.#reported = true;
    return error;
  }
}

function shutdown(): AbkeError {
  return new AbkeError("CONNECTION", "The server is shutting down");
}
