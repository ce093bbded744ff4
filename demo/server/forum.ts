/** The forum: a notice board for accounts, a poll with one vote each, and bans. */

import type { ServerSession } from "abke/server";
import { CHOICES, type ForumState, MAX_POST_LENGTH, type VoteOutcome } from "../forum/board.js";
import { jsonBody } from "./body.js";
import { Refusal } from "./errors.js";
import type { Site } from "./site.js";

const POSTS_KEPT = 20;

export async function openForum(site: Site): Promise<void> {
  const tally = Object.fromEntries(CHOICES.map((choice) => [choice, 0])) as ForumState["tally"];
  const voters = new Set<string>();
  let posts: ForumState["posts"] = [];

  async function takeVote(session: ServerSession): Promise<void> {
    const [voter, message] = [session.pseudonym as string, await session.receive()];
    const choice = CHOICES.find((each) => each === message);
    if (choice) {
      // Nothing is awaited between the look and the note, so two logins at once cannot both count.
      const outcome: VoteOutcome = voters.has(voter) ? "voted before" : "counted";
      if (outcome === "counted") tally[choice]++;
      voters.add(voter);
      await session.send(outcome);
    }
    await session.close();
  }

  await site.openAccounts();
  await site.ask("poll", {
    policy: "born <= today - 16 years",
    pseudonym: { topic: "the railway yard poll" },
    onSession: takeVote,
  });

  site.routes
    .get("/state", (request, response) => {
      const [account, accounts] = [site.accountOf(request), [...site.accounts.values()]];
      response.json({ account, accounts, posts, tally, voters: [...voters] } satisfies ForumState);
    })
    .post("/posts", jsonBody, (request, response) => {
      const account = site.accountOf(request);
      if (!account) throw new Refusal(401, "Sign in first, to post.");
      if (account.banned) throw new Refusal(403, "Your account is banned, so it cannot post.");
      const text = typeof request.body?.text === "string" ? request.body.text.trim() : "";
      if (!text || text.length > MAX_POST_LENGTH) throw new Refusal(400, `Write 1 to ${MAX_POST_LENGTH} characters.`);
      posts = [...posts, { pseudonym: account.pseudonym, text }].slice(-POSTS_KEPT);
      response.json({});
    })
    // Only a demo lets every visitor be the moderator.
    .post("/ban", jsonBody, (request, response) => {
      const account = site.accounts.get(request.body?.pseudonym);
      if (!account) throw new Refusal(404, "The forum has no such account.");
      account.banned = request.body.banned === true;
      response.json({});
    });
}
