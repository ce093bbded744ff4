/**
 * The other end of the benchmark page's logins. It serves only a fixed list, and starts each when first asked.
 * It also serves the unshipped modules that the papers' tables need.
 */

import type { Server } from "node:http";
import { fileURLToPath } from "node:url";
import { createServer } from "abke/server";
import { Router } from "express";
import type { LoginSpec } from "../bench/login-spec.js";
import { issueLogin } from "../bench/logins.js";
import { PAPERS_SIZES } from "../bench/papers/kolesnikov.js";
import { ticketPath } from "./benchmarks/ticket-path.js";

const SPECS: LoginSpec[] = (["bls12-381", "bn254"] as const).flatMap((curve) =>
  (["elh", "ibe"] as const).flatMap((scheme) =>
    ["age gate" as const, ...PAPERS_SIZES].map((workload) => ({ curve, scheme, workload })),
  ),
);

/** The built server is in a folder of build/, beside the unshipped modules. */
const BUILD = fileURLToPath(new URL("..", import.meta.url));

export function mountBenchmarks(http: Server) {
  const started = new Map<LoginSpec, ReturnType<typeof start>>();
  // Each login server adds a listener for upgrades.
  http.setMaxListeners(http.getMaxListeners() + SPECS.length);

  async function start(spec: LoginSpec) {
    const { options, ticket } = await issueLogin(spec);
    // With no workers, all of them share one instance of the WebAssembly.
    return { ticket, server: await createServer({ ...options, server: http, path: ticketPath(spec), workers: 0 }) };
  }

  const routes = Router().get(/^\/reference\/build\/(reference-[\w-]+\.wasm\.js)$/, (request, response) =>
    response.sendFile(request.params[0] as string, { root: BUILD }),
  );
  for (const spec of SPECS) {
    routes.post(ticketPath(spec), async (_request, response) => {
      const starting = started.get(spec) ?? start(spec);
      started.set(spec, starting);
      response.json((await starting).ticket);
    });
  }

  return {
    routes,
    async close(): Promise<void> {
      await Promise.allSettled([...started.values()].map(async (starting) => (await starting).server.close()));
    },
  };
}
