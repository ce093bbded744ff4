/** The forum's page: an account, a poll and a moderator, all on pseudonyms. */

import { connect } from "abke/wallet";
import { CHOICES, type ForumState, MAX_POST_LENGTH, type VoteOutcome } from "./forum/board.js";
import { type Account, shortName } from "./shared/account.js";
import { offerAccount, showAccount } from "./shared/account-view.js";
import { act, inWallet, wallet } from "./shared/actions.js";
import { post, Trouble } from "./shared/api.js";
import { recall, remember } from "./shared/memory.js";
import { nextMessage } from "./shared/next-message.js";
import { Watch } from "./shared/watch.js";
import { byId, fill, h } from "./ui/dom.js";
import { notify } from "./ui/notice.js";

const poll = byId<HTMLFormElement>("poll");
const pollStatus = byId("poll-status");
const postText = byId<HTMLInputElement>("post-text");
const watch = new Watch<ForumState>(show);

const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;
const nameOf = (pseudonym: string): HTMLElement => h("code", {}, shortName(pseudonym));

function list(id: string, items: HTMLElement[], otherwise: string): void {
  fill(byId(id), ...(items.length ? items : [h("li.hint", {}, otherwise)]));
}

function accountRow({ pseudonym, signIns, banned }: Account): HTMLElement {
  const label = banned ? "Lift ban" : "Ban";
  const onclick = (): Promise<void> =>
    act(byId("desk-status"), watch, () => post("ban", { pseudonym, banned: !banned }));
  const facts = [pseudonym === watch.state?.account?.pseudonym && "you", count(signIns, "sign-in"), banned && "banned"];
  const ariaLabel = `${label}: ${shortName(pseudonym)}`;
  return h(
    "li.row.spread",
    {},
    h("span", {}, nameOf(pseudonym), " ", h("span.hint", {}, facts.filter(Boolean).join(", "))),
    h("button.small", { type: "button", id: `ban-${pseudonym}`, ariaLabel, onclick }, label),
  );
}

function show(): void {
  if (!watch.state) return;
  const { account, accounts, posts, tally, voters } = watch.state;
  showAccount(account);
  for (const [index, choice] of CHOICES.entries()) byId(`tally-${index}`).textContent = count(tally[choice], "vote");
  const notices = posts.map(({ pseudonym, text }) => h("li", {}, nameOf(pseudonym), " ", text));
  list("posts", notices, "Nothing has been posted yet.");
  list("accounts", accounts.map(accountRow), "Nobody has signed in yet.");
  const votes = voters.map((pseudonym) => h("li", {}, nameOf(pseudonym)));
  list("voters", votes, "Nobody has voted yet.");
}

/** The vote goes through the session, which is all that the login vouches for. */
async function vote(signal: AbortSignal): Promise<VoteOutcome> {
  const choice = String(new FormData(poll).get("choice"));
  const session = await connect("/login/forum/poll", { wallet, pseudonyms: true, signal });
  session.send(choice);
  const outcome = await nextMessage(session, signal).catch(() => undefined);
  session.close();
  if (outcome) return outcome as VoteOutcome;
  throw new Trouble("The forum did not confirm your vote. Vote again: it cannot count twice.");
}

const chosen = recall<string>("choice") ?? CHOICES[0];
for (const [index, choice] of CHOICES.entries()) {
  const radio = h("input", { type: "radio", name: "choice", value: choice, checked: choice === chosen });
  radio.onchange = () => remember("choice", choice);
  byId("choices").append(
    h("label.choice", {}, radio, h("strong", {}, choice), " ", h("span", { id: `tally-${index}` })),
  );
}
poll.onsubmit = (event) => {
  event.preventDefault();
  act(pollStatus, watch, async () => {
    if ((await inWallet(pollStatus, watch, vote)) === "counted") notify(pollStatus, "good", "Your vote is counted.");
    else notify(pollStatus, "plain", "You have voted in this poll before, so this vote was not counted.");
  });
};

postText.maxLength = MAX_POST_LENGTH;
postText.value = recall<string>("draft") ?? "";
postText.oninput = () => remember("draft", postText.value);
byId<HTMLFormElement>("post").onsubmit = (event) => {
  event.preventDefault();
  act(byId("post-status"), watch, async () => {
    await post("posts", { text: postText.value });
    postText.value = "";
    remember("draft", "");
  });
};
offerAccount(watch, "forum");
