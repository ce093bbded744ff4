/** The demo's one server, on loopback: the pages, the issuers, the login server and the decryption proxy. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { createProxy } from "abke/server";
import express from "express";
import { mountBenchmarks } from "./benchmarks-host.js";
import { answerError } from "./server/errors.js";
import { createIssuers } from "./server/issuers.js";
import { mountLogin } from "./server/login.js";

export interface Demo {
  url: string;
  close(): Promise<void>;
}

export interface DemoOptions {
  port: number;
  /** The pages whose WebAssembly is still being compiled, such as "encryption". It is read at each request. */
  unbuilt?: ReadonlySet<string>;
}

const PUBLIC = fileURLToPath(new URL("public", import.meta.url));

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

export async function startDemo({ port, unbuilt }: DemoOptions): Promise<Demo> {
  const issuers = await createIssuers();
  const http = createServer({ requestTimeout: 30_000 });
  await once(http.listen(port, "127.0.0.1"), "listening");
  const login = await mountLogin(http, issuers.publicKeys);
  const proxy = await createProxy({ path: "/proxy", workers: 1 });
  const benchmarks = mountBenchmarks(http);

  const app = express().disable("x-powered-by");
  app.use((request, response, next) => {
    response.set(HEADERS);
    if (!unbuilt?.has(request.path.split(/[/.]/)[1] ?? "")) return next();
    // The browser asks again by itself, and so gets the page as soon as it is built.
    response.status(503).set({ Refresh: "2", "Retry-After": "2" });
    response.sendFile("waiting.html", { root: PUBLIC, etag: false, lastModified: false });
  });
  app.all(/^\/proxy\//, proxy.handler);
  app.use(issuers.routes, login.routes, benchmarks.routes);
  app.use(express.static(PUBLIC, { extensions: ["html"], redirect: false }));
  app.use((_request, response) => response.status(404).json({ message: "There is nothing here" }));
  app.use(answerError);
  http.on("request", app);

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
