/** The process that holds one case, or one server. */

import type { CallReference } from "../case.js";
import { answer, type Request } from "../remote.js";
import { createService } from "../service.js";
import { peakMemory, spawn, startAfresh, testSupport } from "./process.js";
import { createServerService, startServer } from "./server.js";
import { allSuites } from "./suites/index.js";

const loadReference = async () => (await testSupport<{ callReference: CallReference }>("reference")).callReference;

const service = {
  ...createService({ peakMemory, startAfresh, spawn, loadReference, serve: startServer }, allSuites),
  ...createServerService(),
};

process.on("message", async (request) =>
  process.send?.(await answer(service, request as Request), undefined, {}, () => {}),
);
process.on("disconnect", () => process.exit());
