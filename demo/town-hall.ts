/** The issuer's page. It carries messages between its server and the wallet, and never holds a credential. */

import { AbkeError, addToWallet } from "abke/wallet";
import { act, inWallet, wallet } from "./shared/actions.js";
import { post, postBytes, Trouble } from "./shared/api.js";
import { recall, remember } from "./shared/memory.js";
import { Watch } from "./shared/watch.js";
import {
  CARD_TITLES,
  type Card,
  CITIES,
  COUNTRIES,
  type Person,
  type Resident,
  type TownHallState,
} from "./town-hall/people.js";
import { showCards, showPeople, showRegister } from "./town-hall/views.js";
import { byId, fill, h } from "./ui/dom.js";
import { notify } from "./ui/notice.js";

const status = byId("cards-status");
const form = byId<HTMLFormElement>("person");
const watch = new Watch<TownHallState>(show);
let chosenId = recall<string>("resident");

function show(): void {
  const { state } = watch;
  const chosen = state?.residents.find(({ id }) => id === chosenId) ?? state?.residents[0];
  if (!state || !chosen) return;
  if ((recall<string>("edition") ?? state.edition) !== state.edition) {
    fill(byId("register-status"));
    notify(status, "plain", "The demo has restarted with new keys, so your older cards no longer count. Get new ones.");
  }
  remember("edition", state.edition);
  showPeople(state.residents, chosen, choose);
  showCards(chosen, (card) => act(status, watch, () => addCard(state, chosen, card)));
  showRegister(state.residents, {
    revoke: (resident) =>
      asClerk(resident, "revoke", "Both sites refuse it at the next login. An open sign-in lasts up to an hour."),
    reset: (resident) => asClerk(resident, "reset", "They can now get one in a new wallet, which opens new accounts."),
  });
}

function choose(id: string): void {
  chosenId = id;
  remember("resident", id);
  fill(status);
  show();
  byId(`be-${id}`).focus();
}

async function addCard({ keys, edition }: TownHallState, { id, name }: Resident, card: Card): Promise<void> {
  const counter = `${edition}/residents/${id}/${card}`;
  const offer = (): Promise<Uint8Array> => postBytes(`${counter}/offer`);
  const respond = (request: Uint8Array): Promise<Uint8Array> => postBytes(`${counter}/respond`, request);
  try {
    await inWallet(status, watch, (signal) => addToWallet({ wallet, issuerKey: keys[card], offer, respond, signal }));
  } catch (error) {
    throw error instanceof AbkeError && error.code === "DECLINED"
      ? new Trouble("The wallet did not add the card.")
      : error;
  }
  fill(byId("register-status"));
  const next = card === "gov" ? h("a", { href: "/forum" }, "the forum") : h("a", { href: "/club" }, "the club");
  notify(status, "good", `${name}’s ${CARD_TITLES[card]} is in your wallet. Try it at `, next, ".");
}

function asClerk({ id, name }: Resident, step: "revoke" | "reset", consequence: string): Promise<void> {
  const region = byId("register-status");
  return act(region, watch, async () => {
    await post(`${watch.state?.edition}/residents/${id}/${step}`);
    fill(status);
    fill(region, h("p", {}, `${name}’s ID card is revoked. ${consequence}`));
    region.focus();
  });
}

async function register(): Promise<void> {
  const data = new FormData(form);
  const text = (name: string): string => String(data.get(name));
  const person: Person = {
    name: text("name"),
    born: text("born"),
    country: text("country"),
    driver: data.has("driver"),
    student: data.has("student"),
    place: text("place"),
    minutesAgo: Number(text("minutesAgo")),
  };
  const { id } = await post<Resident>("residents", person);
  await watch.refresh();
  if (!watch.answering) return;
  byId<HTMLDetailsElement>("someone-else").open = false;
  choose(id);
}

fill(byId("country"), ...COUNTRIES.map((country) => new Option(country)));
fill(byId("place"), ...Object.keys(CITIES).map((city) => new Option(city)));
form.onsubmit = (event) => {
  event.preventDefault();
  act(byId("person-status"), watch, register);
};
