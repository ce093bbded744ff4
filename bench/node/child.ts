/** The process that holds one case, or one server. */

import { answer, type Request } from "../remote.js";
import { createService } from "../service.js";
import { peakMemory, spawn } from "./process.js";
import { createServerService, startServer } from "./server.js";
import { allSuites } from "./suites/index.js";

const service = {
  ...createService({ peakMemory, spawn, serve: startServer }, allSuites),
  ...createServerService(),
};

process.on("message", async (request) =>
  process.send?.(await answer(service, request as Request), undefined, {}, () => {}),
);
process.on("disconnect", () => process.exit());
