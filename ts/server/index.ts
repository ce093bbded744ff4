/** `abke/server`: what runs only in Node. */

export { AbkeError, type ErrorCode } from "../engine/errors.js";
export { FileLedger } from "./login/file-ledger.js";
export type { TrustedIssuers } from "./login/issuers.js";
export type { ServerMetrics, Timing } from "./login/metrics.js";
export type { ErrorContext, ServerLimits, ServerOptions } from "./login/options.js";
export type { PseudonymChoice } from "./login/pseudonyms.js";
export { createServer, type LoginServer } from "./login/server.js";
export type { IssuerUsed, ServerSession } from "./login/server-session.js";
export {
  type CorsOptions,
  createProxy,
  type ProxyAction,
  type ProxyLimits,
  type ProxyOptions,
  type ProxyServer,
  startWorkerProxy,
  type WebStorage,
} from "./proxy/index.js";
export type { TicketRequest } from "./tickets/handler.js";
export { createTickets, type TicketLogin, type TicketOptions, type Tickets } from "./tickets/index.js";
export type { TicketStore } from "./tickets/store.js";
export { walletHandler } from "./wallet/handler.js";
