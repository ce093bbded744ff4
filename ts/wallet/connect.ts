/** A login by a wallet. The page dials, and carries the handshake's messages between the wallet and the server. */

import { urlToDial } from "../channel/address.js";
import { Channel } from "../channel/channel.js";
import { dialConnection } from "../channel/dial.js";
import { CHANNEL_LIMITS, CHANNEL_MINIMA, type ChannelLimits } from "../channel/limits.js";
import { importKeys, Session } from "../channel/session.js";
import { misbehaved } from "../channel/socket.js";
import { webCrypto } from "../engine/bytes.js";
import { limitsOption } from "../engine/limits-option.js";
import { booleanOption, checkFunction, checkOptions, refuseOptions } from "../engine/options.js";
import type { StoredForm } from "../engine/stored.js";
import { socketLink } from "../login/link.js";
import { type HandshakeMessage, observed } from "../login/observer.js";
import { declined, storedFormOption, WALLET_OPTIONS, type WalletOptions, withWallet } from "./pop-up.js";

/**
 * The options of `connect`.
 *
 * @example
 * await connect("/login", { wallet: "https://wallet.example", pseudonyms: true });
 */
export interface WalletConnectOptions extends WalletOptions {
  /** Lets the server ask for the visitor's pseudonym at this site. Without it, such a login is `DECLINED`. */
  pseudonyms?: boolean;
  /** Refuses any server that does not hold this key's identity. */
  serverKey?: StoredForm;
  /** Bounds on the session. Each has a default. */
  limits?: Partial<ChannelLimits>;
  /** Hears of each handshake message as it is sent or has arrived. */
  onHandshake?(message: HandshakeMessage): void;
}

const OPTIONS = [...WALLET_OPTIONS, "pseudonyms", "serverKey", "limits", "onHandshake"] as const;

/**
 * Opens the visitor's wallet, which asks them and then logs in. This page learns only what the server does.
 * Call it within a click, before any `await`, or the browser blocks the window.
 *
 * @example
 * button.onclick = async () => chat(await connect("/login", { wallet: "https://wallet.example" }));
 * @throws `DECLINED` for every refusal, and for a window that was closed. `UNSUPPORTED_PLATFORM` if the window is
 * blocked or the wallet has no storage. `CONNECTION` if the wallet or the server cannot be reached. Otherwise
 * `INVALID_ARGUMENT`, `MALFORMED` for a bad `serverKey`, `BUSY`, `TIMEOUT`, `ABORTED`, `PEER_MISBEHAVED`,
 * `LIMIT_EXCEEDED`, `UNSUPPORTED_VERSION` or `INTERNAL`.
 */
export async function connect(url: string | URL, options: WalletConnectOptions): Promise<Session> {
  refuseOptions(arguments[2], "connect");
  const checked = checkOptions(options, "connect", OPTIONS);
  const { onHandshake } = checked;
  const pseudonyms = booleanOption(checked.pseudonyms, "pseudonyms");
  if (onHandshake !== undefined) checkFunction(onHandshake, "onHandshake");
  const serverKey = checked.serverKey === undefined ? undefined : storedFormOption(checked.serverKey, "serverKey");
  const limits = limitsOption(checked.limits, CHANNEL_LIMITS, CHANNEL_MINIMA);
  const target = urlToDial(url, { pinned: serverKey !== undefined });
  webCrypto();

  return withWallet(checked, "The login", async ({ stop, ready, call }) => {
    // A server waits only briefly for a hello, so the wallet loads first.
    await ready;
    const connection = await dialConnection(target, stop);
    const handshake = connection.version;
    const link = observed(socketLink(connection), handshake, onHandshake);
    const wallet = call({ type: "login", handshake, audience: target.origin, serverKey, pseudonyms });
    for (;;) {
      const step = await connection.unlessEnded(wallet.next());
      if (step.type === "send") {
        await link.send(step.message);
      } else if (step.type === "receive") {
        wallet.post({ type: "message", message: await link.receive(step.maxBytes) });
      } else if (step.type === "session") {
        const keys = await importKeys(step.secrets);
        return new Session(new Channel(connection, keys, limits), keys.exporter, step.pseudonym);
      } else if (step.type === "declined") {
        if (step.message) await link.send(step.message, { declines: true }).catch(() => {});
        throw declined();
      } else {
        throw misbehaved("the wallet sent a message of no known form");
      }
    }
  });
}
