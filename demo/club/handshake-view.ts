/** Draws the handshake, one arrow for each message. */

import type { HandshakeMessage } from "abke/wallet";
import { byId, fill, h } from "../ui/dom.js";
import { formatBytes, formatMs } from "../ui/format.js";

const MEANINGS: Partial<Record<HandshakeMessage["name"], string>> = {
  hello: "a share of a new channel key",
  offer: "the rule, and the revoked cards",
  key: "your card, in a new disguise",
  challenge: "a puzzle that only a fitting card solves",
  finish: "the solution",
  decline: "no, with no reason given",
};

const list = byId("handshake");
const total = byId("handshake-total");

function arrow(
  name: HandshakeMessage["name"],
  direction: HandshakeMessage["direction"],
  figures?: string,
): HTMLElement {
  return h(
    `li.${direction}.${name}.${figures ? "passed" : "ahead"}`,
    {},
    h(
      "span",
      {},
      h("b", {}, name),
      h("span.unseen", {}, ` (${direction})`),
      " ",
      h("span.meaning", {}, MEANINGS[name]),
    ),
    " ",
    h("span.figures", {}, figures),
  );
}

/** With no messages, it draws those to come. */
export function showHandshake(messages: readonly HandshakeMessage[]): void {
  const ended = messages.at(-1)?.name === "decline";
  const names = Object.keys(MEANINGS).filter((name) => name !== "decline") as HandshakeMessage["name"][];
  const ahead = names.map((name, index) => arrow(name, index % 2 ? "received" : "sent"));
  fill(
    list,
    ...messages.map(({ name, direction, bytes, ms }) =>
      arrow(name, direction, `${formatBytes(bytes)} · ${formatMs(ms)}`),
    ),
    ...(ended ? [] : ahead.slice(messages.length)),
  );

  const bytes = messages.reduce((sum, message) => sum + message.bytes, 0);
  total.textContent = messages.length
    ? `${formatBytes(bytes)} in all. The third message’s time includes your time to decide.`
    : "Enter a room to see each message’s size and time.";
}
