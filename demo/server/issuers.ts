/**
 * The demo's issuers, which sign blindly. They certify whatever they are told. A real one would authenticate the
 * holder, and take the values and the subject from its own records.
 */

import { Issuer, type IssuerPublicKey, MemoryLedger, type Schema, type Values } from "abke";
import { ISSUER_NAMES, SCHEMAS } from "../login/rooms.js";
import { type Routes, readBody, readJson, send, sendJson } from "./http.js";

const BYTES = "application/octet-stream";

function issuanceRoutes(issuer: Issuer): Routes {
  const path = `/issuers/${issuer.publicKey.name}`;
  return {
    async [`POST ${path}/offer`](request, response) {
      // `offer` checks both, and its errors are answered with 400.
      const { values, subject } = (await readJson(request)) as { values: Values; subject: string };
      send(response, BYTES, await issuer.offer(values, { link: { federation: "abke demo", subject, epoch: "1" } }));
    },
    async [`POST ${path}/respond`](request, response) {
      send(response, BYTES, await issuer.respond(await readBody(request)));
    },
  };
}

/** The keys are new at each start, and are never written down. */
export async function createIssuers(): Promise<{ publicKeys: IssuerPublicKey[]; routes: Routes }> {
  const ledger = new MemoryLedger();
  const issuers = await Promise.all(
    ISSUER_NAMES.map((name) => Issuer.create<Schema>({ name, schema: SCHEMAS[name], ledger })),
  );
  const publicKeys = issuers.map((issuer) => issuer.publicKey);
  const published = Object.fromEntries(publicKeys.map((key) => [key.name, key.toText()]));

  const routes: Routes = { "GET /issuers": (_request, response) => sendJson(response, published) };
  return { publicKeys, routes: Object.assign(routes, ...issuers.map(issuanceRoutes)) };
}
