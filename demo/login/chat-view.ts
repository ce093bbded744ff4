/** Step 3: talking over the session. */

import type { Session } from "abke";
import { byId, fill, h } from "../ui/dom.js";
import { type ChatLine, MAX_CHAT_LENGTH } from "./rooms.js";

const LINES_KEPT = 200;

const panel = byId("chat");
const log = byId("chat-log");
const input = byId<HTMLInputElement>("chat-text");

function addLine({ from, text, own }: ChatLine): void {
  log.append(h(own ? "p.own" : "p", {}, h("b", {}, own ? "You" : from), " ", h("span", {}, text)));
  if (log.childElementCount > LINES_KEPT) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
}

/** Resolves when either side has closed the session, and rejects if it was cut. */
export async function chat(session: Session, leaving: AbortSignal): Promise<void> {
  const leave = (): void => void session.close();
  leaving.addEventListener("abort", leave);
  if (leaving.aborted) leave();
  byId("leave").onclick = leave;
  byId<HTMLFormElement>("chat-form").onsubmit = (event) => {
    event.preventDefault();
    // A failure here has ended the session, which the loop below reports.
    if (input.value.trim()) session.send(input.value).catch(() => {});
    input.value = "";
  };

  fill(log);
  input.maxLength = MAX_CHAT_LENGTH;
  panel.hidden = false;
  input.focus();
  try {
    for await (const message of session) addLine(JSON.parse(String(message)));
  } finally {
    if (panel.contains(document.activeElement)) byId("log-in").focus();
    panel.hidden = true;
  }
}
