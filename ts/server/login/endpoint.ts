/** The HTTP side: a port of our own, or one route of the operator's server. */

import { createServer, Server as HttpServer } from "node:http";
import { Server as NetServer } from "node:net";
import { Server as TlsServer } from "node:tls";
import { isLoopback } from "../../channel/address.js";
import { invalidArgument } from "../../engine/errors.js";
import { addressOptions, hostAndPort, type ListenAddress, listen, stopListening } from "../listen.js";
import type { ServerLimits, ServerOptions } from "./options.js";
import { addRoute, offeredProtocols, type Upgrade } from "./upgrades.js";

function ownServer({ helloTimeout, connections }: ServerLimits): HttpServer {
  const timeouts = { headersTimeout: helloTimeout, requestTimeout: helloTimeout, connectionsCheckingInterval: 1000 };
  const server = createServer(timeouts, (_request, response) => {
    response.writeHead(426, { Connection: "close", Upgrade: "websocket", "Content-Type": "text/plain" });
    response.end("This is an abke login server. Dial it with `connect`.\n");
  });
  server.timeout = helloTimeout;
  // Only this bounds the sockets that never ask to upgrade. It is above `connections`, to leave room to answer BUSY.
  server.maxConnections = 2 * connections + 1024;
  return server;
}

export class Endpoint {
  readonly #http: HttpServer;
  /** Set if the port is our own. */
  readonly #address: ListenAddress | undefined;
  readonly #path: string | undefined;
  #removeRoute: (() => void) | undefined;
  #location: { url: string; loopback: boolean } | undefined;

  constructor({ server, port, host, path }: Partial<ServerOptions>, limits: ServerLimits) {
    if (path !== undefined && (typeof path !== "string" || !/^\/[^?#]*$/.test(path))) {
      throw invalidArgument('path must start with "/" and have no query, such as "/login"');
    }
    if (server === undefined ? port === undefined : port !== undefined || host !== undefined) {
      throw invalidArgument("createServer needs either port (and perhaps host), or a server to join");
    }
    // In Bun, an HTTP server is no `net.Server`.
    if (server !== undefined && ![NetServer, HttpServer].some((type) => server instanceof type)) {
      throw invalidArgument("server must be an http or https server: what app.listen() returns, or fastify.server");
    }
    // A request's path is percent-encoded, so this one must be too.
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
    this.#removeRoute = addRoute(this.#http, {
      // With no path, a request is ours if it offers abke.
      serves: (request) =>
        this.#path ? request.url?.split("?")[0] === this.#path : offeredProtocols(request).length > 0,
      upgrade,
    });
    if (this.#address) await listen(this.#http, this.#address);
  }

  /** Takes no more connections. The operator's own server goes on. */
  async close(): Promise<void> {
    this.#locate();
    this.#removeRoute?.();
    if (!this.#address) return;
    const stopped = stopListening(this.#http);
    this.#http.closeAllConnections();
    await stopped;
  }

  /** Remembers the address, since a closed server has none, and the logins that it drains still need it. */
  #locate(): { url: string; loopback: boolean } | undefined {
    const bound = this.#http.address();
    if (bound && typeof bound === "object") {
      const url = `${this.#http instanceof TlsServer ? "wss" : "ws"}://${hostAndPort(this.#http)}${this.#path ?? ""}`;
      this.#location = { url, loopback: isLoopback(bound.address) };
    }
    return this.#location;
  }
}
