/** The wallet's window, as a site's page sees it. */

import { isSecureOrigin } from "../channel/address.js";
import { onAbort, unlessAborted } from "../engine/abort.js";
import { isBytes } from "../engine/bytes.js";
import { AbkeError, asAbkeError, invalidArgument } from "../engine/errors.js";
import { interruptible } from "../engine/interruptible.js";
import type { StoredForm } from "../engine/stored.js";
import { Mailbox } from "./mailbox.js";
import {
  type Call,
  type FromPage,
  type FromWallet,
  MAX_PART_LENGTH,
  READY,
  REQUEST_FRAGMENT,
  WALLET_VERSION,
} from "./messages.js";

const LOAD_TIMEOUT_MS = 20_000;
/** No event tells of a closed window. */
const POLL_MS = 100;

/**
 * What every call to a wallet takes.
 *
 * @example
 * const options: WalletOptions = { wallet: "https://wallet.example", timeout: 60_000 };
 */
export interface WalletOptions {
  /** The wallet's address. It must be on another origin than this page, and should be on another site. */
  wallet: string | URL;
  /** Gives up with `ABORTED`. It has no effect on a session. */
  signal?: AbortSignal;
  /** The most that it may all take, the visitor's answer included, in milliseconds. Default: 180,000. */
  timeout?: number;
}

export const WALLET_OPTIONS = ["wallet", "signal", "timeout"] as const;

export interface PopUp {
  /** Fires with an `AbkeError` if the window closes, the wallet fails or the caller gives up. */
  stop: AbortSignal;
  /** Resolves once the wallet has loaded. */
  ready: Promise<void>;
  /** Makes the one call that a window serves. */
  call(call: Call): Mailbox<FromWallet, FromPage>;
}

/** The same for every refusal, and for a window that was closed. */
export function declined(): AbkeError {
  return new AbkeError("DECLINED", "The wallet declined, or was closed");
}

export function storedFormOption(value: unknown, name: string): StoredForm {
  if (typeof value !== "string" && !isBytes(value)) {
    throw invalidArgument(`${name} must be text or bytes, as a key's toText and toBytes give`);
  }
  // A view is copied, since posting it would hand over the whole buffer behind it.
  if (value.length <= MAX_PART_LENGTH) return typeof value === "string" ? value : new Uint8Array(value);
  throw new AbkeError("LIMIT_EXCEEDED", `${name} is too large for a wallet: the limit is 16 MiB`);
}

function walletUrl(wallet: unknown): URL {
  const url = (typeof wallet === "string" || wallet instanceof URL) && URL.canParse(wallet) && new URL(wallet);
  if (!url || !isSecureOrigin(url)) {
    throw invalidArgument(
      'wallet must be a whole address with https, or on localhost, such as "https://wallet.example"',
    );
  }
  if (url.origin === globalThis.origin) {
    throw invalidArgument("A wallet on this page's own origin would hide nothing from it. Serve it from another");
  }
  url.hash = REQUEST_FRAGMENT;
  return url;
}

function open(url: URL): Window {
  if (typeof window !== "object") {
    throw new AbkeError(
      "UNSUPPORTED_PLATFORM",
      'A wallet needs a page in a browser. Elsewhere, use connect from "abke"',
    );
  }
  const popUp = window.open(url, "_blank", "popup,width=460,height=720");
  if (popUp) return popUp;
  throw new AbkeError("UNSUPPORTED_PLATFORM", "The browser blocked the wallet's window. Allow pop-ups, and try again");
}

/** Opens the wallet before it returns, so that a click still counts, and runs `work` with it. */
export function withWallet<Result>(
  options: Partial<WalletOptions>,
  subject: string,
  work: (popUp: PopUp) => Promise<Result>,
): Promise<Result> {
  const url = walletUrl(options.wallet);
  return interruptible(options, subject, async (interrupted) => {
    const popUp = open(url);
    const [ended, listening] = [new AbortController(), new AbortController()];
    let mailbox: Mailbox<FromWallet, FromPage> | undefined;
    const listen = <Name extends keyof WindowEventMap>(name: Name, hear: (event: WindowEventMap[Name]) => void): void =>
      addEventListener(name, hear, { signal: listening.signal });

    onAbort(interrupted, () => ended.abort(interrupted.reason));
    const watch = setInterval(() => popUp.closed && ended.abort(declined()), POLL_MS);
    const loading = setTimeout(() => {
      ended.abort(new AbkeError("CONNECTION", `The wallet at ${url.origin} did not load. Try again later`));
    }, LOAD_TIMEOUT_MS);
    const ready = new Promise<void>((resolve) => {
      listen("message", ({ source, origin, data }) => {
        if (source !== popUp || origin !== url.origin || data !== READY) return;
        clearTimeout(loading);
        resolve();
      });
    });
    listen("pagehide", () => ended.abort(new AbkeError("ABORTED", "The page was left")));

    function call(message: Call): Mailbox<FromWallet, FromPage> {
      ended.signal.throwIfAborted();
      const { port1, port2 } = new MessageChannel();
      popUp.postMessage({ version: WALLET_VERSION, ...message }, url.origin, [port2]);
      mailbox = new Mailbox(port1, ended);
      return mailbox;
    }

    try {
      const result = await unlessAborted(work({ stop: ended.signal, ready, call }), ended.signal);
      mailbox?.end();
      return result;
    } catch (thrown) {
      const error = asAbkeError(thrown, "INTERNAL", `${subject} failed`);
      ended.abort(error);
      // Once the wallet has a call, it tells the visitor what went wrong, and they close it.
      if (mailbox) mailbox.end({ code: error.code });
      else popUp.close();
      throw error;
    } finally {
      listening.abort();
      clearInterval(watch);
      clearTimeout(loading);
    }
  });
}
