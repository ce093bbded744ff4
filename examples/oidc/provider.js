// An OpenID Connect provider whose only way in is a private login. The subject is the visitor's pseudonym.

import { generateKeyPairSync, randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { AbkeError } from "abke";
import { createServer, createTickets } from "abke/server";
import express from "express";
import Provider, { errors, interactionPolicy } from "oidc-provider";
import { abkeFiles } from "../stand-ins/index.js";

const PUBLIC = fileURLToPath(new URL("public", import.meta.url));
/** In seconds. A revoked credential is noticed only at the next login, so nothing lasts long. */
const LIFETIME = 15 * 60;

/** The clients are the operator's own and learn only the subject, so there is no screen for consent. */
async function grantOpenId({ oidc: { provider, client, session } }) {
  const grant = new provider.Grant({ clientId: client.clientId, accountId: session.accountId });
  grant.addOIDCScope("openid");
  await grant.save();
  return grant;
}

/** oidc-provider prolongs a session at each use, so the age of its login needs a check of its own. */
function askAgainWhenOld() {
  const policy = interactionPolicy.base();
  const isOld = ({ oidc: { session } }) => session.past(LIFETIME);
  policy
    .get("login")
    .checks.add(new interactionPolicy.Check("login_too_old", "The login is too old", "login_required", isOld));
  return policy;
}

/** A real provider loads its keys, and gives oidc-provider an adapter for its database. */
function createProvider(origin, clients) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return new Provider(origin, {
    clients,
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomBytes(32).toString("hex")] },
    // The built-in login form would let anyone type any subject.
    features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    interactions: { policy: askAgainWhenOld() },
    pkce: { required: () => true },
    loadExistingGrant: grantOpenId,
    renderError: (context, { error_description }) => Object.assign(context, { type: "text", body: error_description }),
    ttl: { AccessToken: LIFETIME, Grant: LIFETIME, IdToken: LIFETIME, Interaction: LIFETIME, Session: LIFETIME },
  });
}

/**
 * @param {import("node:http").Server} http
 * @param {object} settings
 * @param {string} settings.origin the provider's address. Pseudonyms depend on it, so it must never change
 * @param {object[]} settings.clients as oidc-provider takes them
 * @param {import("abke").IssuerPublicKey} settings.issuerKey
 * @param {string} settings.wallet
 * @param {string} settings.issuerPage
 */
export async function serveProvider(http, { origin, clients, issuerKey, wallet, issuerPage }) {
  const provider = createProvider(origin, clients);
  const tickets = createTickets({ origin });
  const app = express();

  app.use(express.static(PUBLIC));
  app.use("/abke", abkeFiles);
  app.get("/settings", (_request, response) => response.json({ wallet, issuerPage }));

  // oidc-provider sends the browser here, with a cookie that names the request to be answered.
  app.get("/interaction/:uid", async (request, response) => {
    await provider.interactionDetails(request, response);
    response.set("Content-Security-Policy", "frame-ancestors 'none'").sendFile("login.html", { root: PUBLIC });
  });
  app.post("/interaction/:uid/ticket", async (request, response) => {
    const { pseudonym } = await tickets.redeem(request);
    const result = { login: { accountId: pseudonym, remember: false }, consent: {} };
    response.json({ returnTo: await provider.interactionResult(request, response, result) });
  });
  app.post("/interaction/:uid/cancel", async (request, response) => {
    const result = { error: "access_denied", error_description: "The visitor did not log in" };
    await provider.interactionFinished(request, response, result);
  });
  app.use("/interaction", (error, _request, response, next) => {
    if (!(error instanceof AbkeError || error instanceof errors.SessionNotFound)) return next(error);
    response.status(403).type("text").send("This login is over. Go back to the application, and start again.");
  });

  app.use(provider.callback());
  http.on("request", app);

  return createServer({
    server: http,
    path: "/login",
    audience: origin,
    issuers: { gov: [issuerKey] },
    policy: "born <= today - 18 years",
    pseudonym: true,
    onSession: tickets.issue,
  });
}
