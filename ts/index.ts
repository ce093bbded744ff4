/** `abke`: private login, for browsers and Node. */

export type { Message } from "./channel/inbox.js";
export type { ChannelLimits } from "./channel/limits.js";
export type { Session } from "./channel/session.js";
export { type RedeemOptions, redeemTicket } from "./channel/ticket.js";
export { Credential, type OfferedCredential, type PendingCredential } from "./credentials/credential.js";
export { HolderSecret } from "./credentials/holder-secret.js";
export { type Completion, Issuer } from "./credentials/issuer.js";
export type { CredentialLink, IssueOptions, IssuerOptions, OfferOptions } from "./credentials/issuer-options.js";
export { IssuerPublicKey, type LoginCost } from "./credentials/issuer-public-key.js";
export { type Ledger, MemoryLedger } from "./credentials/ledger.js";
export { RevocationList } from "./credentials/revocation-list.js";
export type { LoginScheme } from "./credentials/suite.js";
export { AbkeError, type ErrorCode } from "./engine/errors.js";
export type { CurveName } from "./engine/modules.js";
export type { StoredForm } from "./engine/stored.js";
export {
  type ConnectOptions,
  connect,
  type DialOptions,
  type LoginOptions,
  prepareLogin,
  type ReadyLogin,
} from "./login/connect.js";
export type { LoginRequest, PseudonymRequest } from "./login/handshake.js";
export { ServerIdentity, ServerKey } from "./login/identity.js";
export type { HandshakeMessage } from "./login/observer.js";
export * from "./policy/index.js";
