/** The other end of the benchmark page's logins. It serves only a fixed list, and starts each when first asked. */

import type { Server } from "node:http";
import { createServer } from "abke/server";
import { Router } from "express";
import type { LoginSpec } from "../bench/login-spec.js";
import { issueLogin } from "../bench/logins.js";
import { PAPERS_SIZES } from "../bench/suites/login.js";
import { ticketPath } from "./benchmarks/ticket-path.js";

const SPECS: LoginSpec[] = (["bls12-381", "bn254"] as const).flatMap((curve) =>
  (["elh", "ibe"] as const).flatMap((scheme) =>
    ["age gate" as const, ...PAPERS_SIZES].map((workload) => ({ curve, scheme, workload })),
  ),
);

export function mountBenchmarks(http: Server) {
  const started = new Map<LoginSpec, ReturnType<typeof start>>();
  // Each login server adds a listener for upgrades.
  http.setMaxListeners(http.getMaxListeners() + SPECS.length);

  async function start(spec: LoginSpec) {
    const { options, ticket } = await issueLogin(spec);
    // With no workers, all of them share one instance of the WebAssembly.
    return { ticket, server: await createServer({ ...options, server: http, path: ticketPath(spec), workers: 0 }) };
  }

  const routes = Router();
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
