/** Who gets a connection. Every check here comes before any cryptography. */

import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { createSocketServer } from "../../channel/node-socket.js";
import { newestVersion, subprotocolOf, VERSIONS } from "../../channel/socket.js";
import { AbkeError } from "../../engine/errors.js";
import type { Audiences } from "./audience.js";
import { offeredProtocols, refuseUpgrade } from "./upgrades.js";
import { type Host, Visit } from "./visit.js";

/** How many refused sockets may wait for their close to be answered. Past this, refusals are HTTP errors. */
const MAX_REFUSED = 512;
/** During a drain, a session that has been quiet for this long has nothing under way. */
const QUIET_MS = 250;
const SPOKEN = VERSIONS.map(subprotocolOf).join(" or ");

export class Admission {
  readonly #host: Host;
  readonly #audiences: Audiences;
  readonly #visits = new Map<Visit, Promise<unknown>>();
  readonly #refused = new Map<Visit, Promise<unknown>>();
  readonly #sockets = createSocketServer({
    noServer: true,
    clientTracking: false,
    // Another version is echoed too: a client fails on a protocol that it did not offer, before it reads a close code.
    handleProtocols: (_, request) => {
      const offered = offeredProtocols(request);
      const version = newestVersion(offered);
      return version ? subprotocolOf(version) : (offered[0] ?? false);
    },
  });

  constructor(host: Host, audiences: Audiences) {
    this.#host = host;
    this.#audiences = audiences;
  }

  get load(): { connections: number; sessions: number } {
    const sessions = [...this.#visits.keys()].filter((visit) => visit.hasSession).length;
    return { connections: this.#visits.size, sessions };
  }

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const refuse = (status: number, error: AbkeError): void => {
      refuseUpgrade(socket, status);
      this.#host.report(error, error.code, { request, routine: true });
    };
    const refusal = this.#refusal(request);
    if (!this.#audiences.allowsOrigin(request.headers.origin)) {
      refuse(
        403,
        new AbkeError("CONNECTION", "A page's Origin is not an audience's. If it is yours, add it to origins"),
      );
    } else if (!offeredProtocols(request).length) {
      refuse(400, new AbkeError("PEER_MISBEHAVED", `A client did not offer the subprotocol ${SPOKEN}`));
    } else if (refusal && this.#refused.size >= MAX_REFUSED) {
      refuse(503, refusal);
    } else {
      try {
        this.#sockets.handleUpgrade(request, socket, head, (webSocket) => this.#begin(webSocket, request, refusal));
      } catch (cause) {
        // The client would otherwise wait for an offer from a listener that makes none.
        socket.destroy();
        const message = "Another upgrade listener on the joined server took a login. Make it answer only its own path";
        const error = new AbkeError("INVALID_ARGUMENT", message, { cause });
        this.#host.report(error, error.code, { request, routine: false });
      }
    }
  }

  /** Lets what is under way finish. Sessions are closed cleanly at three quarters of the deadline, and cut at its end. */
  async drain(): Promise<void> {
    const { drainTimeout } = this.#host.limits;
    const all = [...this.#visits, ...this.#refused];
    let force = false;
    const sweep = (): void => {
      for (const [visit] of all) visit.closeIfIdle(force);
    };
    sweep();
    const sweeping = setInterval(sweep, QUIET_MS);
    const forcing = setTimeout(() => {
      force = true;
      sweep();
    }, 0.75 * drainTimeout);
    let deadline: NodeJS.Timeout | undefined;
    await Promise.race([
      Promise.all(all.map(([, ending]) => ending)),
      new Promise((resolve) => (deadline = setTimeout(resolve, drainTimeout))),
    ]);
    for (const timer of [sweeping, forcing, deadline]) clearTimeout(timer);
    for (const [visit] of all) visit.cut();
  }

  #begin(webSocket: WebSocket, request: IncomingMessage, refusal: AbkeError | undefined): void {
    const visit = new Visit(this.#host, webSocket, request);
    const visits = refusal ? this.#refused : this.#visits;
    const ending = (refusal ? visit.refuse(refusal) : visit.serve()).then(() => visits.delete(visit));
    visits.set(visit, ending);
  }

  #refusal(request: IncomingMessage): AbkeError | undefined {
    const { limits, logins } = this.#host;
    if (!newestVersion(offeredProtocols(request))) {
      return new AbkeError("UNSUPPORTED_VERSION", `A client speaks another version than ${SPOKEN}`);
    }
    if (this.#visits.size < limits.connections) return logins.busy;
    return new AbkeError("BUSY", `The limit of ${limits.connections} connections is reached`);
  }
}
