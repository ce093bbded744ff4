/** Shows what the server asks, and waits for the visitor's answer. */

import type { LoginRequest } from "abke";
import { byId } from "../ui/dom.js";

const panel = byId("approval");

export async function askVisitor(request: LoginRequest, signal: AbortSignal): Promise<boolean> {
  byId("asker").textContent = request.audience;
  byId("asked").textContent = request.policy;
  byId("asked-of").textContent = new Intl.ListFormat("en").format(request.issuers);
  panel.hidden = false;
  // On the question, not on a button, so that a held Enter key cannot approve it unread.
  panel.focus();

  return new Promise<boolean>((resolve) => {
    byId("approve").onclick = () => resolve(true);
    byId("decline").onclick = () => resolve(false);
    panel.onkeydown = (event) => {
      if (event.key === "Escape") resolve(false);
    };
    signal.addEventListener("abort", () => resolve(false));
  }).finally(() => {
    if (panel.contains(document.activeElement)) byId("log-in").focus();
    panel.hidden = true;
  });
}
