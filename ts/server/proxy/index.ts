import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { checkOptions, integerOption } from "../../engine/options.js";
import { hostAndPort, listen, stopListening } from "../listen.js";
import { Dispatcher } from "./dispatcher.js";
import { type ProxyLimits, type ProxyOptions, settingsOf } from "./options.js";

export type { CorsOptions } from "./cors.js";
export type { ProxyAction, ProxyLimits, ProxyOptions } from "./options.js";
export type { WebStorage } from "./storage.js";
export { startWorkerProxy } from "./worker-proxy.js";

const DEFAULT_CLOSE_MS = 5000;

/**
 * A running proxy.
 *
 * @example
 * const { handler } = await createProxy({ authorize });
 * app.use("/abe", handler);
 */
export interface ProxyServer<Url extends string | undefined = string> {
  /** The address to pass as `proxy`, if it has its own port. */
  readonly url: Url;
  /** A listener for `node:http`, and middleware for Express. Other routes go to `next`, or get a 404. */
  readonly handler: (request: IncomingMessage, response: ServerResponse, next?: () => void) => void;
  /** Gives requests in progress `timeout` milliseconds, 5,000 by default, then stops the workers and frees the port. */
  close(options?: { timeout?: number }): Promise<void>;
}

function ownServer(handler: ProxyServer["handler"], { timeout, connections }: ProxyLimits): Server {
  // `Dispatcher` times a request from its headers on. These timers cover what comes before, and unread bodies.
  const timers = { headersTimeout: timeout, requestTimeout: 3 * timeout };
  const server = createServer({ ...timers, connectionsCheckingInterval: Math.min(timeout, 1000) }, handler);
  server.maxConnections = connections;
  return server;
}

/**
 * Starts a proxy that does the pairings of decryption for its clients, and learns nothing of their files' content.
 * It does see their attributes, the policies, and who asks for what.
 *
 * @example
 * const proxy = await createProxy({ port: 8080 });
 * const bytes = await decrypt(key, sealed, { proxy: proxy.url });
 * await proxy.close();
 * @example
 * const { handler } = await createProxy({ authorize: (request) => isSignedIn(request) });
 * app.use("/abe", handler);
 * @throws {AbkeError} `INVALID_ARGUMENT`, or `CONNECTION` if it cannot listen
 */
export function createProxy(options: ProxyOptions & { port: number }): Promise<ProxyServer>;
export function createProxy(options?: ProxyOptions): Promise<ProxyServer<string | undefined>>;
export async function createProxy(options?: ProxyOptions): Promise<ProxyServer<string | undefined>> {
  const settings = settingsOf(options);
  const dispatcher = new Dispatcher(settings);
  const handler = dispatcher.handle.bind(dispatcher);
  let server: Server | undefined;
  if (settings.address) {
    server = ownServer(handler, settings.limits);
    await listen(server, settings.address);
  }

  async function shutDown(timeout: number): Promise<void> {
    const stopped = server && stopListening(server);
    await dispatcher.close(timeout);
    server?.closeAllConnections();
    await stopped;
  }

  let closing: Promise<void> | undefined;
  return {
    url: server && `http://${hostAndPort(server)}${settings.path}`,
    handler,
    async close(closeOptions) {
      const { timeout = DEFAULT_CLOSE_MS } = checkOptions(closeOptions, "close", ["timeout"]);
      integerOption(timeout, "timeout", 0);
      closing ??= shutDown(timeout);
      return closing;
    },
  };
}
