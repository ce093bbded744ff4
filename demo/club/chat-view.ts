/** Talking over the session. The lines stay when the visitor has left, and across Back. */

import type { Message, Session } from "abke/wallet";
import { recall, remember } from "../shared/memory.js";
import { nextMessage } from "../shared/next-message.js";
import { byId, fill, h } from "../ui/dom.js";
import { type ChatLine, MAX_CHAT_LENGTH } from "./rooms.js";

export interface Admission {
  session: Session;
  /** The server's first line. */
  welcome: Message;
}

const LINES_KEPT = 200;

const log = byId("chat-log");
const form = byId<HTMLFormElement>("chat-form");
const input = byId<HTMLInputElement>("chat-text");
let lines: ChatLine[] = [];

function addLine(line: ChatLine): void {
  const { from, text, own } = line;
  lines = [...lines, line].slice(-LINES_KEPT);
  remember("chat", lines);
  byId("chat").hidden = false;
  log.append(h(own ? "p.own" : "p", {}, h("b", {}, own ? "You" : from), " ", h("span", {}, text)));
  if (log.childElementCount > LINES_KEPT) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
}

export function clearChat(): void {
  lines = [];
  remember("chat", lines);
  fill(log);
  byId("chat").hidden = true;
}

/** Shows the lines of this tab's last room, and says whether there were any. */
export function restoreChat(): boolean {
  form.hidden = true;
  for (const line of recall<ChatLine[]>("chat") ?? []) addLine(line);
  return lines.length > 0;
}

/** Resolves to who ended the visit, and rejects if the session was cut. `leaving` ends it at once. */
export async function chat({ session, welcome }: Admission, leaving: AbortSignal): Promise<"visitor" | "server"> {
  const left = new AbortController();
  const ending = AbortSignal.any([leaving, left.signal]);
  byId("leave").onclick = () => left.abort();
  form.onsubmit = (event) => {
    event.preventDefault();
    // A failure here has ended the session, which the loop below reports.
    if (input.value.trim()) session.send(input.value);
    input.value = "";
  };

  input.maxLength = MAX_CHAT_LENGTH;
  byId("chat").hidden = form.hidden = false;
  input.focus();
  try {
    for (let line: Message | undefined = welcome; line !== undefined; line = await nextMessage(session, ending)) {
      addLine(JSON.parse(String(line)));
    }
    return ending.aborted ? "visitor" : "server";
  } finally {
    session.close();
    if (form.contains(document.activeElement)) byId("enter").focus();
    form.hidden = true;
  }
}
