/** The login page. */

import { fetchIssuerKeys, fetchVisits, type IssuerKeys } from "./login/api.js";
import { showHandshake } from "./login/handshake-view.js";
import type { Person } from "./login/people.js";
import { MAX_POLICY_LENGTH, ROOMS } from "./login/rooms.js";
import { visit } from "./login/visit.js";
import { showVisits } from "./login/visits-view.js";
import { Wallet } from "./login/wallet.js";
import { offerPeople, showCredentials } from "./login/wallet-view.js";
import { byId, fill, h } from "./ui/dom.js";
import { messageOf } from "./ui/format.js";
import { notify } from "./ui/notice.js";
import { PolicyEditor } from "./ui/policy-editor.js";

const wallet = new Wallet();
const walletStatus = byId("wallet-status");
const outcome = byId("outcome");
const roomForm = byId<HTMLFormElement>("room");
let issuerKeys: IssuerKeys | undefined;
let queue = Promise.resolve();
let leaving = new AbortController();

const editor = new PolicyEditor({
  root: byId("editor"),
  examples: {
    "Age and country": "born <= today - 21 years and country in (DE, FR, NL)",
    "Either way": "driver or born > today - 25 years",
    "Two of three": '2 of (driver, country == DE, name in ("Ada", "Chloé"))',
  },
  check: async (text) => (issuerKeys ?? (await fetchIssuerKeys())).gov.cost(text),
  describe: ({ inputBits, andGates }) => `A circuit of ${andGates} AND gates, on ${inputBits} bits of your credential.`,
});

/** Ends any visit, then runs `action` after those before it, so that quick clicks cannot interleave. */
function act(region: Element, action: (leaving: AbortSignal) => Promise<void>): void {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  queue = queue
    .then(() => action(signal))
    .catch((error: unknown) => notify(region, "bad", messageOf(error)))
    .then(() => showCredentials(wallet.credentials));
}

/** The demo's issuers get new keys whenever its server starts. Resolves to whether that has emptied the wallet. */
async function dropOutdated(): Promise<boolean> {
  issuerKeys = await fetchIssuerKeys();
  if (!wallet.dropIfOutdated(issuerKeys)) return false;
  const reason = "The demo has restarted with new issuer keys, so your old credentials no longer count.";
  notify(walletStatus, "plain", `${reason} Choose a person to get new ones.`);
  return true;
}

async function issue(person: Person): Promise<void> {
  fill(outcome);
  fill(walletStatus, h("p.hint", {}, `Asking three issuers about ${person.name}…`));
  await wallet.issue(person);
  const kept = wallet.persistent ? "kept in this browser" : "kept until you leave, since this browser refuses storage";
  const meaning = "The issuers know these values, but cannot recognise a login.";
  fill(walletStatus, h("p.hint", {}, `Signed blindly for ${person.name}, and ${kept}. ${meaning}`));
}

async function logIn(signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  fill(outcome);
  if ((await dropOutdated()) || !wallet.credentials.length) {
    notify(outcome, "plain", "You need credentials first. Choose a person above.");
    byId("people").querySelector("button")?.focus();
    return;
  }
  const query = new URLSearchParams({ room: chosenRoom() });
  if (chosenRoom() === "custom") {
    if (!(await editor.validate())) return;
    query.set("policy", editor.text);
  }
  await visit(`/login?${query}`, wallet.credentials, signal);
}

function chosenRoom(): string {
  return String(new FormData(roomForm).get("room"));
}

function showRoom(): void {
  byId("editor").hidden = chosenRoom() !== "custom";
  if (chosenRoom() === "custom") editor.check();
}

for (const [index, { id, title, summary }] of ROOMS.entries()) {
  const radio = h("input", { type: "radio", name: "room", value: id, checked: index === 0 });
  byId("rooms").append(h("label.choice", {}, radio, h("strong", {}, title), " ", h("span", {}, summary)));
}
byId<HTMLTextAreaElement>("policy").maxLength = MAX_POLICY_LENGTH;
byId("rooms").onchange = () => {
  showRoom();
  act(outcome, async () => fill(outcome));
};
roomForm.onsubmit = (event) => {
  event.preventDefault();
  act(outcome, logIn);
};
byId("forget").onclick = () =>
  act(walletStatus, async () => {
    await wallet.forget();
    fill(walletStatus, h("p.hint", {}, "This browser now holds no credentials."));
    byId("people").querySelector("button")?.focus();
  });

offerPeople((person) => act(walletStatus, () => issue(person)));
showHandshake([]);
showVisits([]);
act(walletStatus, async () => {
  await Promise.all([wallet.load(), fetchVisits().then(showVisits)]);
  await dropOutdated();
});
