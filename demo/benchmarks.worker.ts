/** Holds one case of the benchmark page, or all those of a suite. */

import type { CallReference } from "../bench/case.js";
import type { LoginSpec, Ticket } from "../bench/login-spec.js";
import { answer } from "../bench/remote.js";
import { createService } from "../bench/service.js";
import { portableSuites } from "../bench/suites/index.js";
import { startWorker } from "./benchmarks/start-worker.js";
import { ticketPath } from "./benchmarks/ticket-path.js";
import { NO_ANSWER } from "./shared/api.js";

const REFERENCE_LOADER = "/reference/test/support/reference.js";

/** The server compiles a login's circuit before it gives out the first ticket. */
const PATIENCE_MS = 60_000;

async function ask(path: string, method: string): Promise<Response> {
  const response = await fetch(path, { method, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (response.status === 503) throw new Error("“npm start” is still building the code for this. Try again shortly.");
  if (!response.ok) throw new Error(`The demo’s server answered ${response.status}.`);
  return response;
}

async function serve(spec: LoginSpec): Promise<Ticket> {
  const response = await ask(ticketPath(spec), "POST");
  return { ...(await response.json()), url: location.origin.replace(/^http/, "ws") + ticketPath(spec) };
}

async function loadReference(): Promise<CallReference> {
  // A failed import does not say why.
  await ask(REFERENCE_LOADER, "HEAD");
  return (await import(REFERENCE_LOADER)).callReference;
}

const service = createService({ serve, loadReference, spawn: startWorker }, portableSuites);

self.onmessage = async ({ data }) => self.postMessage(await answer(service, data));
