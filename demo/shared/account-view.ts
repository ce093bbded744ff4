/** Signing in and out, which both sites do alike: a login with a pseudonym, and then a ticket for a cookie. */

import { connect, redeemTicket } from "abke/wallet";
import { byId, fill, h } from "../ui/dom.js";
import { notify } from "../ui/notice.js";
import { type Account, shortName } from "./account.js";
import { act, inWallet, wallet } from "./actions.js";
import { post } from "./api.js";
import type { Watch } from "./watch.js";

const button = byId("account-button");

export function offerAccount(watch: Watch<{ account?: Account }>, site: "forum" | "club"): void {
  const status = byId("account-status");
  const signIn = async (signal: AbortSignal): Promise<void> => {
    const session = await connect(`/login/${site}/account`, { wallet, pseudonyms: true, signal });
    await redeemTicket(session, "/api/session", { signal });
  };
  button.onclick = () =>
    act(status, watch, async () => {
      await (watch.state?.account ? post("sign-out") : inWallet(status, watch, signIn));
      await watch.refresh();
    });
}

export function showAccount(account: Account | undefined): void {
  const region = byId("account");
  button.textContent = account ? "Sign out" : "Sign in";
  button.classList.toggle("primary", !account);
  // A live region reads out every change, and most news from the server is about something else.
  const shown = JSON.stringify(account ?? null);
  if (region.dataset.shown === shown) return;
  region.dataset.shown = shown;

  const name = h("code", {}, shortName(account?.pseudonym ?? ""));
  if (!account) {
    fill(region, h("p.hint", {}, "You are signed out. Any ID card opens an account, with no name or password."));
  } else if (account.banned) {
    const lasting = " is banned here. Signing in again, even with a renewed card, gives the same account.";
    notify(region, "bad", "Your account ", name, lasting);
  } else {
    const history = account.signIns > 1 ? `Welcome back: this is sign-in number ${account.signIns}.` : "It is new.";
    notify(region, "good", "Your account is ", name, `. ${history}`);
  }
}
