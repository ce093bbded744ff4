/** Draws the handshake, one arrow for each message. */

import type { HandshakeMessage } from "abke";
import { byId, fill, h } from "../ui/dom.js";
import { formatBytes, formatMs } from "../ui/format.js";

const MEANINGS: Record<HandshakeMessage["name"], string> = {
  hello: "a share of a new channel key",
  offer: "the policy to meet",
  key: "your credential, in a new disguise",
  challenge: "the policy, as a garbled circuit",
  finish: "your answer: yes, and the circuit was fair",
  commit: "your answer, sealed",
  open: "proof that the circuit was fair",
  reveal: "your answer: yes",
  accept: "the channel is open",
  decline: "no, with no reason given",
};

/** The others come only from a server of the first release. */
const USUAL = ["hello", "offer", "key", "challenge", "finish"] as const;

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
  const ahead = USUAL.map((name, index) => arrow(name, index % 2 ? "received" : "sent"));
  fill(
    list,
    ...messages.map(({ name, direction, bytes, ms }) =>
      arrow(name, direction, `${formatBytes(bytes)} · ${formatMs(ms)}`),
    ),
    ...(ended ? [] : ahead.slice(messages.length)),
  );

  const sum = (field: "bytes" | "ms"): number => messages.reduce((sum, message) => sum + message[field], 0);
  total.textContent = messages.length
    ? `${formatBytes(sum("bytes"))} in ${formatMs(sum("ms"))}, leaving out your time to decide.`
    : "Log in to see each message’s size and time.";
}
