/** The issuer's routes: blind issuance into a wallet, and the clerk's two powers. */

import { AbkeError } from "abke";
import { Router } from "express";
import { CARDS, type Card, type TownHallState, valuesOf } from "../town-hall/people.js";
import { bytesBody, jsonBody } from "./body.js";
import { Refusal } from "./errors.js";
import type { Issuers } from "./issuers.js";
import { type Entry, Register } from "./register.js";

function inPlainWords(error: unknown, { person: { name } }: Entry): unknown {
  if (!(error instanceof AbkeError) || error.code === "INTERNAL") return error;
  if (error.conflict !== "subject") return new Refusal(400, "The town hall could not sign that card. Try again.");
  const remedy = "Restore that wallet’s backup, be someone else, or press “Lost wallet” in the clerk’s register.";
  return new Refusal(409, `${name} is enrolled with another wallet. ${remedy}`);
}

function counter(card: Card, issuers: Issuers, register: Register): Router {
  const issuer = issuers.keys[card];
  return Router()
    .post(`/:id/${card}/offer`, async (request, response) => {
      const entry = register.get(request.params.id);
      const subject = issuer.publicKey.pseudonyms ? entry.subject : undefined;
      response.send(await issuer.offer(valuesOf(entry.person)[card], { subject, link: entry.link(card) }));
    })
    .post(`/:id/${card}/respond`, bytesBody, async (request, response) => {
      const entry = register.get(request.params.id);
      const completion = await issuer
        .complete(request.body)
        .catch((error) => Promise.reject(inPlainWords(error, entry)));
      // Filed under anyone else, the card would outlive its holder's revocation.
      if (issuer.publicKey.revocable && completion.subject !== entry.subject) {
        throw new Refusal(409, "That offer is out of date, or was made to someone else. Try again.");
      }
      entry.signed(card, completion.revocationId);
      response.send(completion.response);
    });
}

export function townHallRoutes(issuers: Issuers): Router {
  const register = new Register();
  const { gov, uni, geo } = issuers.publicKeys;
  const keys = { gov: gov.toText(), uni: uni.toText(), geo: geo.toText() };
  const edition = gov.id;

  const residents = Router()
    .use(CARDS.map((card) => counter(card, issuers, register)))
    .post("/:id/revoke", async (request, response) => {
      await issuers.revoke(register.get(request.params.id).revocationIds.splice(0));
      response.json({});
    })
    .post("/:id/reset", async (request, response) => {
      const entry = register.get(request.params.id);
      entry.enrolAgain();
      await issuers.revoke(entry.revocationIds.splice(0));
      response.json({});
    });

  return Router()
    .get("/state", (_request, response) => {
      response.json({
        keys,
        edition,
        residents: register.entries.map(({ resident }) => resident),
      } satisfies TownHallState);
    })
    .post("/residents", jsonBody, (request, response) => response.json(register.add(request.body).resident))
    .use("/:edition/residents", (request, response, next) => {
      if (request.params.edition === edition) return residents(request, response, next);
      throw new Refusal(409, "The demo has restarted since this page was drawn. Try again.");
    });
}
