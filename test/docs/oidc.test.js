// The OpenID Connect example, as `openid-client` sees it. A list of cookies stands in for the browser.

import { once } from "node:events";
import { createServer } from "node:http";
import { connect, HolderSecret, Issuer, MemoryLedger, redeemTicket } from "abke";
import * as oidc from "openid-client";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { application } from "../../examples/oidc/application.js";
import { serveProvider } from "../../examples/oidc/provider.js";
import { listening } from "../server/support.js";

const redirect_uri = "https://application.example/callback";
const client = { client_id: "application", client_secret: "only for this test", redirect_uris: [redirect_uri] };

const issuer = await Issuer.create({
  name: "gov",
  schema: { born: "date" },
  pseudonyms: true,
  ledger: new MemoryLedger(),
});
const person = async (born) => issuer.issue({ born }, { holderSecret: await HolderSecret.create() });
const ada = await person("1990-04-01");

const http = createServer().listen(0, "127.0.0.1");
await once(http, "listening");
const origin = `http://127.0.0.1:${http.address().port}`;
const server = await serveProvider(http, { origin, clients: [client], issuerKey: issuer.publicKey });
afterAll(() => server.close().then(() => http.close().closeAllConnections()));

const config = await oidc.discovery(
  new URL(origin),
  client.client_id,
  {},
  oidc.ClientSecretBasic(client.client_secret),
  {
    execute: [oidc.allowInsecureRequests, oidc.enableNonRepudiationChecks],
  },
);

const logIn = (credential) =>
  connect(`${origin}/login`, { credentials: [credential], pseudonyms: true, approve: () => true });

const cookiesOf = (response) =>
  response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

/** An authorization request, as far as the login page. With no `earlier` headers, the browser is a new one. */
async function authorize(earlier = {}) {
  const [pkceCodeVerifier, expectedNonce] = [oidc.randomPKCECodeVerifier(), oidc.randomNonce()];
  const code_challenge = await oidc.calculatePKCECodeChallenge(pkceCodeVerifier);
  const parameters = {
    redirect_uri,
    scope: "openid",
    nonce: expectedNonce,
    code_challenge,
    code_challenge_method: "S256",
  };
  const start = await fetch(oidc.buildAuthorizationUrl(config, parameters), { headers: earlier, redirect: "manual" });
  const headers = { cookie: cookiesOf(start) };
  const page = new URL(start.headers.get("location"), origin).href;
  const next = async (url) =>
    new URL((await fetch(url, { headers, redirect: "manual" })).headers.get("location"), origin);
  const exchange = (callback) => oidc.authorizationCodeGrant(config, callback, { pkceCodeVerifier, expectedNonce });
  return { page, headers, next, exchange };
}

async function subjectOf(credential) {
  const { page, headers, next, exchange } = await authorize();
  const session = await logIn(credential);
  const { returnTo } = await (await redeemTicket(session, `${page}/ticket`, { headers })).json();
  const tokens = await exchange(await next(returnTo));
  expect(tokens.claims().sub).toBe(session.pseudonym);
  expect(await oidc.fetchUserInfo(config, tokens.access_token, session.pseudonym)).toEqual({ sub: session.pseudonym });
  return tokens.claims().sub;
}

test("the subject is the pseudonym: the same each time, and another for another person", async () => {
  const subject = await subjectOf(ada);
  expect(await subjectOf(ada)).toBe(subject);
  expect(await subjectOf(await person("1990-04-01"))).not.toBe(subject);
});

test("nobody gets a code without a fresh ticket", async () => {
  await expect(logIn(await person(`${new Date().getFullYear() - 10}-01-01`))).rejects.toMatchObject({
    code: "NOT_SATISFIED",
  });

  const [honest, cheat] = [await authorize(), await authorize()];
  const offer = ({ page, headers }, ticket) =>
    fetch(`${page}/ticket`, { method: "POST", headers: { ...headers, "abke-ticket": ticket } });
  const ticket = await (await logIn(ada)).receive();
  expect((await offer(honest, ticket)).status).toBe(200);
  for (const bad of [ticket, "a".repeat(43), ""]) expect((await offer(cheat, bad)).status).toBe(403);

  const form = { method: "POST", headers: cheat.headers, body: new URLSearchParams({ prompt: "login", login: "ada" }) };
  expect((await fetch(cheat.page, { ...form, redirect: "manual" })).status).toBe(404);
  const resumed = await cheat.next(cheat.page.replace("/interaction/", "/auth/"));
  expect(resumed.href).toContain(`${origin}/interaction/`);
});

test("a code cannot log in a browser that did not ask for it", async () => {
  const withoutProof = await fetch(oidc.buildAuthorizationUrl(config, { redirect_uri, scope: "openid" }), {
    redirect: "manual",
  });
  expect(withoutProof.headers.get("location")).toContain(`${redirect_uri}?error=invalid_request`);

  const app = await listening(createServer(await application(origin, client)));
  const planted = await fetch(`http://127.0.0.1:${app.address().port}/callback?code=any&iss=${origin}`);
  expect([planted.status, await planted.text()]).toEqual([401, expect.stringContaining("did not start a login")]);
});

test("a session at the provider ends 15 minutes after its login, however often it is used", async () => {
  const { page, headers } = await authorize();
  const { returnTo } = await (await redeemTicket(await logIn(ada), `${page}/ticket`, { headers })).json();
  const resumed = await fetch(returnTo, { headers, redirect: "manual" });
  const cookie = cookiesOf(resumed);
  onTestFinished(() => vi.useRealTimers());
  async function tenMinutesLater() {
    vi.setSystemTime(Date.now() + 600_000);
    return (await authorize({ cookie })).page;
  }
  expect(await tenMinutesLater()).toContain(`${redirect_uri}?code=`);
  expect(await tenMinutesLater()).toContain(`${origin}/interaction/`);
});
