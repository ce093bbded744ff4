// An ordinary OpenID Connect client. It knows nothing of abke.

import { randomBytes } from "node:crypto";
import express from "express";
import session from "express-session";
import * as oidc from "openid-client";

const START = '<!doctype html><html lang="en"><title>An application</title><a href="/start">Log in</a>';

/**
 * @param {string} provider the provider's address
 * @param {{ client_id: string, client_secret: string, redirect_uris: string[] }} client
 */
export async function application(provider, { client_id, client_secret, redirect_uris: [redirect_uri] }) {
  // Plain HTTP is for this machine alone.
  const config = await oidc.discovery(new URL(provider), client_id, {}, oidc.ClientSecretBasic(client_secret), {
    execute: [oidc.allowInsecureRequests, oidc.enableNonRepudiationChecks],
  });
  const app = express();
  app.use(session({ secret: randomBytes(32).toString("hex"), resave: false, saveUninitialized: false }));

  app.get("/", ({ session: { subject } }, response) => {
    if (subject) response.type("text").send(`You are logged in as ${subject}`);
    else response.send(START);
  });

  app.get("/start", async (request, response) => {
    request.session.verifier = oidc.randomPKCECodeVerifier();
    const code_challenge = await oidc.calculatePKCECodeChallenge(request.session.verifier);
    const parameters = { redirect_uri, scope: "openid", code_challenge, code_challenge_method: "S256" };
    response.redirect(oidc.buildAuthorizationUrl(config, parameters).href);
  });

  app.get("/callback", async (request, response) => {
    const { verifier } = request.session;
    // Otherwise a link with someone else's code could log this browser in to their account.
    if (!verifier) throw new Error("This browser did not start a login");
    const checks = { pkceCodeVerifier: verifier, idTokenExpected: true };
    const tokens = await oidc.authorizationCodeGrant(config, new URL(request.url, redirect_uri), checks);
    request.session.regenerate(() => {
      request.session.subject = tokens.claims().sub;
      response.redirect("/");
    });
  });

  app.use((error, _request, response, _next) => {
    const reason = error.error_description ?? error.message;
    response.status(401).type("text").send(`You are not logged in: ${reason}`);
  });
  return app;
}
