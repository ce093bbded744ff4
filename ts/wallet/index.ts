/** `abke/wallet`: what a site's page needs to use a visitor's wallet. It loads no WebAssembly. */

export type { Message } from "../channel/inbox.js";
export type { ChannelLimits } from "../channel/limits.js";
export type { Session } from "../channel/session.js";
export { type RedeemOptions, redeemTicket } from "../channel/ticket.js";
export { AbkeError, type ErrorCode } from "../engine/errors.js";
export type { StoredForm } from "../engine/stored.js";
export type { HandshakeMessage } from "../login/observer.js";
export { type AddToWalletOptions, addToWallet } from "./add.js";
export { connect, type WalletConnectOptions } from "./connect.js";
export type { WalletOptions } from "./pop-up.js";
