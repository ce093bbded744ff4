/** `abke/server`: what runs only in Node. */

export { AbkeError, type ErrorCode } from "../engine/errors.js";
export { FileLedger } from "./file-ledger.js";
export type { ServerMetrics, Timing } from "./metrics.js";
export type { ErrorContext, ServerLimits, ServerOptions } from "./options.js";
export {
  type CorsOptions,
  createProxy,
  type ProxyAction,
  type ProxyLimits,
  type ProxyOptions,
  type ProxyServer,
  startWorkerProxy,
} from "./proxy/index.js";
export { createServer, type LoginServer } from "./server.js";
export type { IssuerUsed, ServerSession } from "./server-session.js";
