/** `abke`: private login, for browsers and Node. */

export { AbkeError, type ErrorCode } from "./engine/errors.js";
export type { CurveName } from "./engine/modules.js";
export type { StoredForm } from "./engine/stored.js";
export type { HandshakeMessage } from "./exchange/channel/client-link.js";
export type { Message } from "./exchange/channel/inbox.js";
export type { ChannelLimits } from "./exchange/channel/limits.js";
export type { Session } from "./exchange/channel/session.js";
export {
  type ConnectOptions,
  connect,
  type DialOptions,
  type LoginOptions,
  prepareLogin,
  type ReadyLogin,
} from "./exchange/connect.js";
export { Credential, type PendingCredential } from "./exchange/credential.js";
export type { LoginScheme } from "./exchange/engine.js";
export type { LoginRequest } from "./exchange/handshake.js";
export { ServerIdentity, ServerKey } from "./exchange/identity.js";
export {
  type CredentialLink,
  type IssueOptions,
  Issuer,
  type IssuerOptions,
  type OfferOptions,
} from "./exchange/issuer.js";
export { IssuerPublicKey, type LoginCost } from "./exchange/issuer-public-key.js";
export { type Ledger, MemoryLedger } from "./exchange/ledger.js";
export * from "./policy/index.js";
