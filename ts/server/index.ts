/** `abke/server`: what runs only in Node. */

export { AbkeError, type ErrorCode } from "../engine/errors.js";
export { FileLedger } from "./file-ledger.js";
export {
  type CorsOptions,
  createProxy,
  type ProxyAction,
  type ProxyLimits,
  type ProxyOptions,
  type ProxyServer,
  startWorkerProxy,
} from "./proxy/index.js";
