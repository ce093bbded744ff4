/** The other end of the benchmark page's logins. It serves only a fixed list, and starts each when first asked. */

import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { createServer } from "abke/server";
import { issueLogin, type LoginSpec } from "../bench/logins.js";
import { PAPERS_SIZES } from "../bench/suites/login.js";
import { ticketPath } from "./benchmarks/ticket-path.js";
import { sendError, sendJson } from "./server/http.js";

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

  return {
    /** Whether the request was for a ticket. */
    handle(request: IncomingMessage, response: ServerResponse): boolean {
      const spec = SPECS.find((each) => ticketPath(each) === request.url);
      if (!spec || request.method !== "POST") return false;
      const starting = started.get(spec) ?? start(spec);
      started.set(spec, starting);
      starting.then(
        ({ ticket }) => sendJson(response, ticket),
        (error: unknown) => sendError(response, error),
      );
      return true;
    },
    async close(): Promise<void> {
      await Promise.allSettled([...started.values()].map(async (starting) => (await starting).server.close()));
    },
  };
}
