/**
 * The demo's issuers, which sign blindly. They certify whatever they are told. A real one would authenticate the
 * holder, and take the values and the subject from its own records.
 */

import { Issuer, type IssuerPublicKey, MemoryLedger, type Schema } from "abke";
import express, { Router } from "express";
import { ISSUER_NAMES, SCHEMAS } from "../login/rooms.js";

/** A blind issuance request for the demo's largest schema fits several times over. Its Content-Type is not read. */
const BODY = { limit: "256kb", type: () => true };

function issuanceRoutes(issuer: Issuer): Router {
  return Router()
    .post("/offer", express.json(BODY), async (request, response) => {
      // `offer` checks both, and its errors are answered with 400.
      const { values, subject } = request.body ?? {};
      response.send(await issuer.offer(values, { link: { federation: "abke demo", subject, epoch: "1" } }));
    })
    .post("/respond", express.raw(BODY), async (request, response) => {
      response.send(await issuer.respond(request.body));
    });
}

/** The keys are new at each start, and are never written down. */
export async function createIssuers(): Promise<{ publicKeys: Record<string, IssuerPublicKey>; routes: Router }> {
  const ledger = new MemoryLedger();
  const issuers = await Promise.all(
    ISSUER_NAMES.map((name) => Issuer.create<Schema>({ name, schema: SCHEMAS[name], ledger })),
  );
  const publicKeys = Object.fromEntries(issuers.map(({ publicKey }) => [publicKey.name, publicKey]));
  const published = Object.fromEntries(issuers.map(({ publicKey }) => [publicKey.name, publicKey.toText()]));

  const routes = Router().get("/issuers", (_request, response) => response.json(published));
  for (const issuer of issuers) routes.use(`/issuers/${issuer.publicKey.name}`, issuanceRoutes(issuer));
  return { publicKeys, routes };
}
