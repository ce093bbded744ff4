/** Lets requests in, within the limits on their number and their time, and sees that each gets one answer. */

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { finished } from "node:stream/promises";
import { unlessAborted } from "../../engine/abort.js";
import { asAbkeError } from "../../engine/errors.js";
import type { Settings } from "./options.js";
import { busy, Refusal, refusalFor, refuse } from "./refusals.js";
import { noRoute, routeOf } from "./requests.js";
import { Routes } from "./routes.js";

function clientLeft(): Refusal {
  return new Refusal(400, "CONNECTION", "The client left");
}

export class Dispatcher {
  readonly #settings: Settings;
  readonly #routes: Routes;
  readonly #calls = new Map<AbortController, { socket: Socket; served: Promise<void> }>();
  readonly #watched = new WeakSet<Socket>();
  #closed = false;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#routes = new Routes(settings);
  }

  handle(request: IncomingMessage, response: ServerResponse, next?: () => void): void {
    const { cors, limits } = this.#settings;
    const route = routeOf(request, this.#settings, next !== undefined);
    if (route === undefined && next) {
      next();
      return;
    }
    cors.apply(request, response);
    response.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");

    if (route === undefined) refuse(request, response, noRoute());
    else if (request.method === "OPTIONS") response.writeHead(204).end();
    else if (this.#closed || this.#calls.size >= limits.requests) refuse(request, response, busy());
    else {
      const stopper = new AbortController();
      const served = this.#serve(route, request, response, stopper).finally(() => this.#calls.delete(stopper));
      this.#calls.set(stopper, { socket: request.socket, served });
      this.#watch(request.socket);
    }
  }

  /** Refuses new requests, and gives those in progress `timeout` milliseconds. */
  async close(timeout: number): Promise<void> {
    this.#closed = true;
    const timer = setTimeout(() => {
      for (const stopper of this.#calls.keys()) stopper.abort(busy());
    }, timeout);
    await Promise.all(Array.from(this.#calls.values(), ({ served }) => served));
    clearTimeout(timer);
    await this.#routes.close();
  }

  /** Node does not close the responses that are queued behind another on a lost connection, so this ends their calls. */
  #watch(socket: Socket): void {
    if (this.#watched.has(socket)) return;
    this.#watched.add(socket);
    socket.once("close", () => {
      for (const [stopper, call] of this.#calls) if (call.socket === socket) stopper.abort(clientLeft());
    });
  }

  async #serve(
    route: string,
    request: IncomingMessage,
    response: ServerResponse,
    stopper: AbortController,
  ): Promise<void> {
    const { limits, report } = this.#settings;
    const { signal } = stopper;
    const timer = setTimeout(() => {
      const message = `The request took longer than limits.timeout, which is ${limits.timeout} ms`;
      stopper.abort(new Refusal(request.complete ? 504 : 408, "TIMEOUT", message));
    }, limits.timeout);
    const sent = finished(response).catch(() => stopper.abort(clientLeft()));

    try {
      const call = { request, response, signal, progressed: () => void timer.refresh() };
      await unlessAborted(Promise.all([this.#routes.serve(route, call), sent]), signal);
    } catch (error) {
      const refusal = refusalFor(error);
      if (!refusal) report(asAbkeError(error, "INTERNAL", "The proxy failed"));
      refuse(request, response, refusal ?? new Refusal(500, "INTERNAL", "The proxy failed. Its log says why"));
    } finally {
      clearTimeout(timer);
      stopper.abort();
    }
  }
}
