/** What a site's page and the wallet say to each other. docs/formats/wallet.md specifies it. */

import type { Version } from "../channel/socket.js";
import type { Bytes } from "../engine/bytes.js";
import type { ErrorCode } from "../engine/errors.js";
import type { StoredForm } from "../engine/stored.js";

export const WALLET_VERSION = 1;

/** The fragment that makes the wallet serve its opener, and not show its own screen. */
export const REQUEST_FRAGMENT = "#request";

/** All that the wallet ever posts to a window. It says nothing, so it does not matter who hears it. */
export const READY = "abke wallet ready";

/** The most bytes, or characters, in a key, an offer or a response that a page hands over. */
export const MAX_PART_LENGTH = 16 * 1024 * 1024;

export interface LoginCall {
  type: "login";
  handshake: Version;
  /** The origin that the page dialled. */
  audience: string;
  serverKey: StoredForm | undefined;
  pseudonyms: boolean;
}

export interface AddCall {
  type: "add";
  issuerKey: StoredForm;
  offer: Uint8Array;
}

/** The page's one message to the wallet's window. It brings the port for all the others. */
export type Call = LoginCall | AddCall;

/** Either side's last message. It has a code if the work failed. */
export interface End {
  type: "end";
  code?: ErrorCode | undefined;
  message?: string | undefined;
}

export type FromPage = { type: "message"; message: Uint8Array };

export type FromWallet =
  | { type: "send"; message: Uint8Array }
  | { type: "receive"; maxBytes: number }
  | { type: "declined"; message?: Uint8Array | undefined }
  | { type: "session"; secrets: Record<"send" | "receive" | "exporter", Bytes>; pseudonym: string | undefined }
  | { type: "added" };
