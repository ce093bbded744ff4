/** Takes logins from an HTTP server that has other uses, and leaves all else as it would be without abke. */

import { type IncomingMessage, type Server, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";

export type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

/** One login server's share of the upgrade requests. */
export interface Route {
  serves(request: IncomingMessage): boolean;
  upgrade: Upgrade;
}

/** Node's HTTP parser, which calls `onIncoming` once it has a request's headers. */
interface Parser {
  onIncoming(request: IncomingMessage & { upgrade: boolean }, keepAlive: boolean): unknown;
}

/** The versions of abke that a client offers. */
export function offeredProtocols(request: IncomingMessage): string[] {
  const offered = request.headers["sec-websocket-protocol"] ?? "";
  return offered
    .split(",")
    .map((name) => name.trim())
    .filter((name) => name.startsWith("abke."));
}

/** Answers an upgrade with an HTTP error. */
export function refuseUpgrade(socket: Duplex, status: number): void {
  socket.on("error", () => socket.destroy());
  const response = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`;
  socket.end(response, () => socket.destroy());
}

/**
 * Whether `new WebSocketServer({ server })` or @fastify/websocket added this listener. Each takes or refuses every
 * upgrade, a login too.
 */
function answersEveryUpgrade(listener: Upgrade): boolean {
  const source = String(listener);
  if (listener.name === "upgrade") return source.includes("this.handleUpgrade(");
  return source.includes(".assignSocket(") && source.includes(".routing(");
}

/** The login servers on one HTTP server. With none, it changes nothing. */
class Router {
  readonly #http: Server;
  readonly #routes = new Set<Route>();

  constructor(http: Server) {
    this.#http = http;
    // No listener can stop an event from reaching another, so logins are sorted out before any listener is called.
    const emit = http.emit.bind(http) as (event: string, ...details: unknown[]) => boolean;
    http.emit = (event: string, ...details: unknown[]): boolean => {
      if (event !== "upgrade" || !this.#routeOf(details[0] as IncomingMessage)) return emit(event, ...details);
      // Other listeners still see a login, since they may log it or cut it off.
      for (const listener of http.rawListeners(event) as Upgrade[]) {
        if (!answersEveryUpgrade(listener)) Reflect.apply(listener, http, details);
      }
      return true;
    };
  }

  add(route: Route): void {
    if (!this.#routes.size) this.#listen("on");
    this.#routes.add(route);
  }

  remove(route: Route): void {
    if (this.#routes.delete(route) && !this.#routes.size) this.#listen("off");
  }

  #listen(turn: "on" | "off"): void {
    this.#http[turn]("upgrade", this.#onUpgrade);
    for (const event of ["connection", "secureConnection"]) this.#http[turn](event, this.#onConnection);
  }

  #routeOf(request: IncomingMessage): Route | undefined {
    if (request.headers.upgrade?.toLowerCase() !== "websocket") return undefined;
    return [...this.#routes].find((route) => route.serves(request));
  }

  get #listensAlone(): boolean {
    const listeners = this.#http.listeners("upgrade");
    return listeners.length === 1 && listeners[0] === this.#onUpgrade;
  }

  /**
   * Once a server has an `upgrade` listener, Node gives that listener every request with an `Upgrade` header, such as those of
   * `curl --http2`, and none can be handed back. So the parser is told beforehand that such a request is an ordinary
   * one, as Node tells it when there is no listener. Node 20 has no public way to do that.
   */
  readonly #onConnection = ({ parser }: { parser?: Parser }): void => {
    if (!parser?.onIncoming) return;
    const onIncoming = parser.onIncoming.bind(parser);
    parser.onIncoming = (request, keepAlive) => {
      if (request.upgrade && request.method !== "CONNECT" && this.#listensAlone) {
        request.upgrade = this.#routeOf(request) !== undefined || offeredProtocols(request).length > 0;
      }
      return onIncoming(request, keepAlive);
    };
  };

  readonly #onUpgrade: Upgrade = (request, socket, head) => {
    const route = this.#routeOf(request);
    // `ws` throws in whichever listener takes a socket second. Going last means that the exception is ours to catch.
    if (route) process.nextTick(route.upgrade, request, socket, head);
    // Node leaves the socket to the listeners, so with no other, nobody else would close it.
    else if (this.#listensAlone) refuseUpgrade(socket, 404);
  };
}

const routers = /* @__PURE__ */ new WeakMap<Server, Router>();

/** Gives `route` its requests, until the returned function is called. */
export function addRoute(http: Server, route: Route): () => void {
  const router = routers.get(http) ?? new Router(http);
  routers.set(http, router);
  router.add(route);
  return () => router.remove(route);
}
