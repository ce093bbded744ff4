/** The server's own record of its last two visits. */

import { byId, type Child, fill, h } from "../ui/dom.js";
import { fetchVisits } from "./api.js";
import type { Visit } from "./rooms.js";

const RETRIES = 5;
const RETRY_MS = 100;
const NOTHING = "–";

const unknown = (): Child => h("span.redacted", {}, "never sent");
const words = (text: string): Child[] =>
  text.split(/(?<=\()|( )/).map((word) => (word?.trim() ? h("span.word", {}, word) : word));

const ROWS: Record<string, (visit: Visit) => Child> = {
  Room: ({ room }) => room,
  Outcome: ({ outcome }) => h(outcome === "admitted" ? "b.admitted" : "b.refused", {}, outcome),
  Proved: ({ policy }) => (policy ? h("code", {}, ...words(policy)) : "nothing"),
  Issuers: ({ issuers }) => issuers?.join(", ") ?? NOTHING,
  Session: ({ fingerprint }) => (fingerprint ? h("code", {}, fingerprint) : NOTHING),
  Address: ({ address }) => h("code", {}, address),
  Name: unknown,
  Born: unknown,
  Place: unknown,
};

let latestShown: number | undefined;

export function showVisits(visits: readonly Visit[]): void {
  latestShown = visits.at(-1)?.number;
  const columns = [visits[0], visits[1]];
  const heading = (visit?: Visit): Child => h("th", { scope: "col" }, visit ? `Visitor ${visit.number}` : "Nobody yet");
  const rows = Object.entries(ROWS).map(([title, cell]) =>
    h("tr", {}, h("th", { scope: "row" }, title), ...columns.map((visit) => h("td", {}, visit && cell(visit)))),
  );
  fill(byId("visits"), h("thead", {}, h("tr", {}, h("td"), ...columns.map(heading))), h("tbody", {}, ...rows));
  byId("visits-hint").textContent =
    visits.length < 2
      ? "Log in twice, as one person or as two, and compare the visits."
      : "One person or two? The logins give the server no way to tell. An address or a cookie still could.";
}

/** The page may know how a visit ended just before the server does, so it looks again until there is news. */
export async function showNextVisit(): Promise<void> {
  const before = latestShown;
  for (let tries = 0; tries < RETRIES; tries++) {
    showVisits(await fetchVisits());
    if (latestShown !== before) return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
