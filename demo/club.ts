/** The club's page: an account, and rooms that are entered with no pseudonym at all. */

import { connect, type HandshakeMessage } from "abke/wallet";
import { type Admission, chat, clearChat, restoreChat } from "./club/chat-view.js";
import { fingerprint } from "./club/fingerprint.js";
import { showHandshake } from "./club/handshake-view.js";
import { type ClubState, ROOMS } from "./club/rooms.js";
import { editor, isKnownGood } from "./club/rule-editor.js";
import { newAttempt, showVisits } from "./club/visits-view.js";
import { offerAccount, showAccount } from "./shared/account-view.js";
import { act, inWallet, wallet } from "./shared/actions.js";
import { Trouble } from "./shared/api.js";
import { recall, remember } from "./shared/memory.js";
import { nextMessage } from "./shared/next-message.js";
import { Watch } from "./shared/watch.js";
import { byId, fill, h } from "./ui/dom.js";
import { notify } from "./ui/notice.js";

const LEFT = "You have left the room. Enter again, and you are a stranger again.";

const outcome = byId("outcome");
const roomForm = byId<HTMLFormElement>("room");
const watch: Watch<ClubState> = new Watch(() => {
  showAccount(watch.state?.account);
  showVisits(watch);
});
/** Ends this tab's visit, of which there is one at a time. */
let leaving = new AbortController();

function chosenRoom(): string {
  return String(new FormData(roomForm).get("room"));
}

function leave(): void {
  leaving.abort();
  leaving = new AbortController();
}

async function logIn(room: string, signal: AbortSignal): Promise<Admission> {
  const query = new URLSearchParams({ room, attempt: newAttempt() });
  if (room === "custom") query.set("policy", editor.text);
  const messages: HandshakeMessage[] = [];
  showHandshake(messages);
  showVisits(watch);
  const session = await connect(`/login/club/${room === "custom" ? "custom" : "rooms"}?${query}`, {
    wallet,
    signal,
    onHandshake(message) {
      messages.push(message);
      showHandshake(messages);
    },
  });
  // `connect` resolves when the answer is sent. Only a message shows that the server has accepted it.
  const welcome = await nextMessage(session, signal);
  if (welcome !== undefined) return { session, welcome };
  session.close();
  throw new Trouble("You were not let in, since the visit ended early. Try again.");
}

async function stay(admission: Admission, signal: AbortSignal): Promise<void> {
  const ender = await chat(admission, signal).catch(() => "network");
  if (signal.aborted) return;
  if (ender === "visitor") notify(outcome, "plain", LEFT);
  else if (ender === "server")
    notify(outcome, "plain", "The club has closed the room, as it does when the demo stops.");
  else notify(outcome, "bad", "The connection to the room broke. Enter again to go on.");
}

async function enter(): Promise<void> {
  const room = chosenRoom();
  leave();
  clearChat();
  const { signal } = leaving;
  if (room === "custom" && !isKnownGood() && !(await editor.validate())) return;
  const admission = await inWallet(outcome, watch, (stop) => logIn(room, AbortSignal.any([stop, signal])));
  notify(
    outcome,
    "good",
    h("b", {}, "You are in. "),
    "Your session is ",
    h("code", {}, await fingerprint(admission.session)),
    ".",
  );
  stay(admission, signal);
}

function showRoom(): void {
  byId("editor").hidden = chosenRoom() !== "custom";
  if (chosenRoom() === "custom") editor.check();
}

const remembered = recall<string>("room") ?? "adults";
for (const { id, title, summary } of ROOMS) {
  const radio = h("input", { type: "radio", name: "room", value: id, checked: id === remembered });
  byId("rooms").append(h("label.choice", {}, radio, h("strong", {}, title), " ", h("span", {}, summary)));
}
byId("rooms").onchange = () => {
  remember("room", chosenRoom());
  leave();
  clearChat();
  fill(outcome);
  showRoom();
};
roomForm.onsubmit = (event) => {
  event.preventDefault();
  act(outcome, watch, enter);
};
// A page that the browser keeps for Back would otherwise stay in the room, or seem to.
addEventListener("pagehide", () => {
  leave();
  if (!byId("chat").hidden) notify(outcome, "plain", LEFT);
});

offerAccount(watch, "club");
showRoom();
showHandshake([]);
showVisits(watch);
if (restoreChat()) notify(outcome, "plain", LEFT);
