/** Holds one case of the benchmark page. */

import type { LoginSpec, Ticket } from "../bench/login-spec.js";
import { answer } from "../bench/remote.js";
import { createService } from "../bench/service.js";
import { portableSuites } from "../bench/suites/index.js";
import { startWorker } from "./benchmarks/start-worker.js";
import { ticketPath } from "./benchmarks/ticket-path.js";

async function serve(spec: LoginSpec): Promise<Ticket> {
  const response = await fetch(ticketPath(spec), { method: "POST" });
  if (!response.ok) throw new Error(`The demo server answered ${response.status}`);
  return { ...(await response.json()), url: location.origin.replace(/^http/, "ws") + ticketPath(spec) };
}

const service = createService({ serve, spawn: startWorker }, portableSuites);

self.onmessage = async ({ data }) => self.postMessage(await answer(service, data));
