/** The HTTP side: a port of our own, or one route of the operator's server. */

import { createServer, type Server as HttpServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { Server as NetServer } from "node:net";
import type { Duplex } from "node:stream";
import { Server as TlsServer } from "node:tls";
import { isLoopback } from "../../channel/address.js";
import { invalidArgument } from "../../engine/errors.js";
import { addressOptions, hostAndPort, type ListenAddress, listen, stopListening } from "../listen.js";
import type { ServerLimits, ServerOptions } from "./options.js";

export type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

/** Which `upgrade` listeners are ours, since one HTTP server may carry several login servers. */
const endpoints = /* @__PURE__ */ new WeakMap<object, Endpoint>();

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

function ownServer({ helloTimeout, connections }: ServerLimits): HttpServer {
  const timeouts = { headersTimeout: helloTimeout, requestTimeout: helloTimeout, connectionsCheckingInterval: 1000 };
  const server = createServer(timeouts, (_request, response) => {
    response.writeHead(426, { Connection: "close", Upgrade: "websocket", "Content-Type": "text/plain" });
    response.end("This is an abke login server. Dial it with `connect`.\n");
  });
  server.timeout = helloTimeout;
  // Sockets that have not asked to upgrade count only here. The margin leaves room to answer BUSY.
  server.maxConnections = 2 * connections + 1024;
  return server;
}

export class Endpoint {
  readonly #http: HttpServer;
  /** Set if the port is our own. */
  readonly #address: ListenAddress | undefined;
  readonly #path: string | undefined;
  #listener: Upgrade | undefined;
  #location: { url: string; loopback: boolean } | undefined;

  constructor({ server, port, host, path }: Partial<ServerOptions>, limits: ServerLimits) {
    if (path !== undefined && (typeof path !== "string" || !/^\/[^?#]*$/.test(path))) {
      throw invalidArgument('path must start with "/" and have no query, such as "/login"');
    }
    if (server === undefined ? port === undefined : port !== undefined || host !== undefined) {
      throw invalidArgument("createServer needs either port (and perhaps host), or a server to join");
    }
    if (server !== undefined && !(server instanceof NetServer)) {
      throw invalidArgument("server must be an http or https server: what app.listen() returns, or fastify.server");
    }
    // As a client's URL would spell it.
    this.#path = path && new URL(`ws://localhost${path}`).pathname;
    this.#address = server ? undefined : addressOptions(port, host);
    this.#http = server ?? ownServer(limits);
  }

  /** Undefined until a TCP port has been open. */
  get url(): string | undefined {
    return this.#locate()?.url;
  }

  /** The address, if no other machine can reach it. */
  get loopback(): URL | undefined {
    const location = this.#locate();
    return location?.loopback ? new URL(location.url) : undefined;
  }

  /** Whether it is known already that the port is not a loopback one. */
  get exposed(): boolean {
    return this.#address ? !isLoopback(this.#address.host) : this.#http.listening && !this.loopback;
  }

  async open(upgrade: Upgrade): Promise<void> {
    const listener: Upgrade = (request, socket, head) => {
      const listeners = this.#http.listeners("upgrade");
      const owner = listeners.find((other) => endpoints.get(other)?.serves(request));
      if (owner === listener) upgrade(request, socket, head);
      // Node leaves the socket to the listeners. If all are ours and none wants it, nobody else will close it.
      else if (!owner && listeners[0] === listener && listeners.every((other) => endpoints.has(other))) {
        refuseUpgrade(socket, 404);
      }
    };
    endpoints.set(listener, this);
    this.#listener = listener;
    this.#http.on("upgrade", listener);
    if (this.#address) await listen(this.#http, this.#address);
  }

  /** With no path, a request is ours if it offers abke. */
  serves(request: IncomingMessage): boolean {
    return this.#path ? request.url?.split("?")[0] === this.#path : offeredProtocols(request).length > 0;
  }

  /** Takes no more connections. The operator's own server goes on. */
  async close(): Promise<void> {
    this.#locate();
    if (this.#listener) this.#http.off("upgrade", this.#listener);
    if (!this.#address) return;
    const stopped = stopListening(this.#http);
    this.#http.closeAllConnections();
    await stopped;
  }

  /** Remembered, since logins still need it while a closed server drains. */
  #locate(): { url: string; loopback: boolean } | undefined {
    const bound = this.#http.address();
    if (bound && typeof bound === "object") {
      const url = `${this.#http instanceof TlsServer ? "wss" : "ws"}://${hostAndPort(this.#http)}${this.#path ?? ""}`;
      this.#location = { url, loopback: isLoopback(bound.address) };
    }
    return this.#location;
  }
}
