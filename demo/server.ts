/** The demo's one server, on loopback: the pages, the issuers, the login server and the decryption proxy. */

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { createProxy } from "abke/server";
import { mountBenchmarks } from "./benchmarks-host.js";
import { fileRoutes } from "./server/files.js";
import { HttpError, sendError } from "./server/http.js";
import { createIssuers } from "./server/issuers.js";
import { mountLogin } from "./server/login.js";

export interface Demo {
  url: string;
  close(): Promise<void>;
}

const HEADERS = {
  "Content-Security-Policy": [
    "default-src 'self'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "worker-src 'self' blob:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  // Isolation also gives the pages a finer clock.
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-cache",
};

export async function startDemo({ port }: { port: number }): Promise<Demo> {
  const files = await fileRoutes(fileURLToPath(new URL("public", import.meta.url)));
  const issuers = await createIssuers();
  const http = createServer({ requestTimeout: 30_000 });
  await once(http.listen(port, "127.0.0.1"), "listening");
  const login = await mountLogin(http, issuers.publicKeys);
  const proxy = await createProxy({ path: "/proxy", workers: 1 });
  const benchmarks = mountBenchmarks(http);
  const routes = { ...files, ...issuers.routes, ...login.routes };

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    if (request.url?.startsWith("/proxy/")) return proxy.handler(request, response);
    if (benchmarks.handle(request, response)) return;
    const method = request.method === "HEAD" ? "GET" : request.method;
    const route = routes[`${method} ${request.url?.split("?")[0]}`];
    if (!route) throw new HttpError(404, "There is nothing here");
    await route(request, response);
  }
  http.on("request", (request, response) => answer(request, response).catch((error) => sendError(response, error)));

  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    async close() {
      await Promise.all([login.close(), benchmarks.close(), proxy.close({ timeout: 1000 })]);
      const closed = once(http.close(), "close");
      http.closeAllConnections();
      await closed;
    },
  };
}
