/** The server's own record of this tab's last two attempts. */

import { recall, remember } from "../shared/memory.js";
import type { Watch } from "../shared/watch.js";
import { byId, type Child, fill, h } from "../ui/dom.js";
import type { ClubState, Visit } from "./rooms.js";

const NOTHING = "–";

const words = (text: string): Child[] =>
  text.split(/(?<=\()|( )/).map((word) => (word?.trim() ? h("span.word", {}, word) : word));

/** No value is ever sent, but a rule that tests one says something of it, and may say all. */
function field(name: string): (visit: Visit) => Child {
  return ({ fields }) => (fields?.includes(name) ? "tested by the rule" : h("span.redacted", {}, "nothing"));
}

const ROWS: Record<string, (visit: Visit) => Child> = {
  Room: ({ room }) => room,
  Outcome: ({ outcome }) => h(outcome === "admitted" ? "b.admitted" : "b.refused", {}, outcome),
  Proved: ({ sentences }) => sentences?.join(" ") ?? "nothing",
  Rule: ({ policy }) => (policy ? h("code", {}, ...words(policy)) : NOTHING),
  Issuers: ({ issuers }) => issuers?.join(", ") ?? NOTHING,
  Session: ({ fingerprint }) => (fingerprint ? h("code", {}, fingerprint) : NOTHING),
  Address: ({ address }) => h("code", {}, address),
  Name: field("name"),
  Born: field("born"),
  Country: field("country"),
  Place: field("place"),
};

/** The older first. */
let attempts = recall<string[]>("attempts") ?? [];

export function newAttempt(): string {
  const attempt = crypto.randomUUID();
  attempts = [...attempts, attempt].slice(-2);
  remember("attempts", attempts);
  return attempt;
}

function hint(answering: boolean): string {
  if (!answering) return "The server does not answer, so its record cannot be shown.";
  if (attempts.length < 2) return "Enter twice, as one person or as two, and compare the visits.";
  return "One person or two? Unless a rule singles you out, the logins do not say. An address or a cookie still could.";
}

export function showVisits({ state, answering }: Watch<ClubState>): void {
  const columns = attempts.map((id) => state?.visits.find(({ attempt }) => attempt === id));
  const headings = ["The time before", "This time"].slice(-columns.length);
  const rows = Object.entries(ROWS).map(([title, cell]) => {
    const unrecorded = title === "Outcome" ? "no record" : NOTHING;
    const cells = columns.map((visit) => h("td", {}, visit ? cell(visit) : unrecorded));
    return h("tr", {}, h("th", { scope: "row" }, title), ...cells);
  });
  const head = h("tr", {}, h("td"), ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  fill(byId("visits"), h("thead", {}, head), h("tbody", {}, ...rows));
  byId("visits").hidden = !answering || !columns.length;
  byId("visits-hint").textContent = hint(answering);
}
