import { createServer as createHttpServer } from "node:http";
import fastifyCookie from "@fastify/cookie";
import fastifySession from "@fastify/session";
import { redeemTicket } from "abke";
import { createTickets } from "abke/server";
import express from "express";
import expressSession from "express-session";
import Fastify from "fastify";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { issuer, logIn, serve } from "./login-support.js";
import { codeOf, failure, listening } from "./support.js";

const SHOP = "https://shop.example";
const OTHER = "https://other.example";
const secret = "only for this test, and long enough for both";

const post = (ticket, origin) => ({ method: "POST", headers: { "abke-ticket": ticket, ...(origin && { origin }) } });

/** Gives a function that logs in for a ticket, as a page at `origin` or, with none, as a program. */
async function ticketOffice(tickets) {
  const server = await serve({
    onSession(session) {
      // Node's client sends no Origin, so the query stands in for a browser's header.
      const origin = new URL(session.request.url, SHOP).searchParams.get("origin");
      if (origin) session.request.headers.origin = origin;
      return tickets.issue(session);
    },
  });
  const ticketFor = async (origin = "") => (await logIn(`${server.url}/?origin=${origin}`)).receive();
  return Object.assign(ticketFor, { server });
}

/** A store that never forgets, as a careless one would. */
function sharedStore() {
  const kept = new Map();
  return {
    kept,
    set: async (id, value) => kept.set(id, value),
    async take(id) {
      const value = kept.get(id) ?? null;
      kept.delete(id);
      return value;
    },
  };
}

const addressOf = (http) => `http://127.0.0.1:${http.address().port}`;

describe("a ticket", () => {
  test("carries what the login showed, once, however many ask at a time", async () => {
    const tickets = createTickets({ origin: SHOP });
    const ticket = await (await ticketOffice(tickets))(SHOP);
    const outcomes = await Promise.allSettled([1, 2, 3].map(() => tickets.redeem(post(ticket, SHOP))));
    expect(outcomes.map(({ value, reason }) => value ?? reason.code)).toEqual([
      {
        policy: "member",
        issuers: [{ name: "harbour_club", keyId: issuer.publicKey.id }],
        url: `/?origin=${SHOP}`,
        time: expect.any(Number),
      },
      "EXPIRED",
      "EXPIRED",
    ]);
  });

  test.each([
    [undefined, 60_000],
    [5000, 5000],
  ])("with the lifetime %s lapses after %i ms, even in a store that keeps it", async (lifetime, ms) => {
    const tickets = createTickets({ origin: SHOP, lifetime, store: sharedStore() });
    const ticketFor = await ticketOffice(tickets);
    vi.setSystemTime(Date.now());
    onTestFinished(() => vi.useRealTimers());
    const [first, second] = [await ticketFor(), await ticketFor()];
    vi.setSystemTime(Date.now() + ms);
    expect((await tickets.redeem(post(first))).policy).toBe("member");
    vi.setSystemTime(Date.now() + 1);
    expect(await codeOf(tickets.redeem(post(second)))).toBe("EXPIRED");
  });

  test("cannot be planted in a browser by another site, which cannot spend it either", async () => {
    const tickets = createTickets({ origin: `${SHOP}/any/path` });
    const ticketFor = await ticketOffice(tickets);
    const [ofPage, ofProgram] = [await ticketFor(SHOP), await ticketFor()];
    for (const origin of [OTHER, "null", "http://shop.example", `${SHOP}:8443`, `${SHOP}.other.example`]) {
      for (const ticket of [ofPage, ofProgram]) {
        expect(await codeOf(tickets.redeem(post(ticket, origin))), origin).toBe("PEER_MISBEHAVED");
      }
    }
    expect(await codeOf(tickets.redeem(post(ofProgram, SHOP)))).toBe("EXPIRED");
    expect(await codeOf(tickets.redeem(post(ofPage)))).toBe("EXPIRED");
    expect(await codeOf(tickets.redeem({ ...post(ofPage, SHOP), method: "GET" }))).toBe("MALFORMED");
    expect((await tickets.redeem(post(ofPage, SHOP))).policy).toBe("member");
  });

  test("is not given to another site's page, though that may log in", async () => {
    const store = sharedStore();
    const ticketFor = await ticketOffice(createTickets({ origin: SHOP, store }));
    expect(await codeOf(ticketFor(OTHER))).toBe("INTERNAL");
    expect(ticketFor.server.errors[0].error.message).toContain(`not at ${SHOP}`);
    expect(store.kept.size).toBe(0);
  });

  test("works in another process of its site, and at no other site that shares the store", async () => {
    const store = sharedStore();
    const [here, sibling, other] = [SHOP, SHOP, OTHER].map((origin) => createTickets({ origin, store }));
    const ticket = await (await ticketOffice(here))(SHOP);
    expect(JSON.stringify([...store.kept])).not.toContain(ticket);
    expect(await codeOf(other.redeem(post(ticket, OTHER)))).toBe("EXPIRED");
    expect((await sibling.redeem(post(ticket, SHOP))).policy).toBe("member");
    expect(await codeOf(here.redeem(post(ticket, SHOP)))).toBe("EXPIRED");
  });

  test("is not sent if the store fails, and nonsense never reaches the store", async () => {
    const broken = () => Promise.reject(new Error("down"));
    const tickets = createTickets({ origin: SHOP, store: { set: broken, take: broken } });
    const ticketFor = await ticketOffice(tickets);
    expect(await codeOf(ticketFor())).toBe("INTERNAL");
    expect(ticketFor.server.errors[0]).toMatchObject({ code: "CONNECTION", routine: false });
    expect(await failure(tickets.redeem(post("a".repeat(43))))).toMatchObject({ cause: { message: "down" } });
    for (const ticket of [undefined, "", "a".repeat(44), "é".repeat(43), ["a".repeat(43)]]) {
      expect(await codeOf(tickets.redeem(post(ticket)))).toBe("MALFORMED");
    }
  });
});

test("bad arguments are refused by name", async () => {
  for (const [options, named] of [
    [undefined, "origin"],
    [{ origin: "shop.example" }, "origin"],
    [{ origin: "wss://shop.example" }, "origin"],
    [{ origin: SHOP, lifetime: 60_001 }, "lifetime"],
    [{ origin: SHOP, store: new Map() }, "take"],
    [{ origin: SHOP, ttl: 5 }, "ttl"],
  ]) {
    expect(() => createTickets(options)).toThrow(named);
  }
  const { issue, redeem, handler } = createTickets({ origin: SHOP });
  expect(await codeOf(issue({ policy: "admin", issuers: [], request: post() }))).toBe("INVALID_ARGUMENT");
  expect(await codeOf(redeem("a".repeat(43)))).toBe("INVALID_ARGUMENT");
  await expect(handler(post("a".repeat(43)), {})).rejects.toThrow("needs express-session or @fastify/session");
});

/** Each has `/cart`, which starts a session before any login, and `/me`. */
const FRAMEWORKS = {
  async Express(tickets) {
    const app = express().use(expressSession({ secret, resave: false, saveUninitialized: false }));
    app.post("/session", tickets.handler);
    app.get("/cart", (request, response) => response.json(Object.assign(request.session, { cart: 1 })));
    app.get("/me", (request, response) => response.json(request.session.login ?? {}));
    return addressOf(await listening(createHttpServer(app)));
  },
  async Fastify(tickets) {
    const app = Fastify({ forceCloseConnections: true });
    onTestFinished(() => app.close());
    app
      .register(fastifyCookie)
      .register(fastifySession, { secret, saveUninitialized: false, cookie: { secure: false } });
    app.post("/session", tickets.handler);
    app.get("/cart", async (request) => Object.assign(request.session, { cart: 1 }).cart);
    app.get("/me", async (request) => request.session.login ?? {});
    return app.listen({ port: 0, host: "127.0.0.1" });
  },
};

describe.each(Object.entries(FRAMEWORKS))("with %s", (_, start) => {
  const cookieOf = (response) => response.headers.getSetCookie()[0]?.split(";")[0];

  async function site(store) {
    const tickets = createTickets({ origin: SHOP, store });
    const [url, ticketFor] = [await start(tickets), await ticketOffice(tickets)];
    const me = async (cookie) => (await fetch(`${url}/me`, { headers: { cookie } })).json();
    return { url, ticketFor, me };
  }

  test("a login becomes a cookie, and a cookie that was planted before it gains nothing", async () => {
    const { url, ticketFor, me } = await site();
    const planted = cookieOf(await fetch(`${url}/cart`));
    const session = await logIn(ticketFor.server.url);
    const response = await redeemTicket(session, `${url}/session`, { headers: { cookie: planted } });
    expect([response.status, response.headers.get("cache-control")]).toEqual([204, "no-store"]);
    expect(await me(planted)).toEqual({});
    expect(await me(cookieOf(response))).toMatchObject({ policy: "member" });
    expect(await session.closed).toBe(undefined);
  });

  test("a bad ticket gets 403 and no cookie, and logs nobody out", async () => {
    const { url, ticketFor, me } = await site();
    const ticket = await ticketFor(SHOP);
    const cookie = cookieOf(await fetch(`${url}/session`, post(ticket, SHOP)));
    for (const [{ headers }, code] of [
      [post(ticket, SHOP), "EXPIRED"],
      [post(await ticketFor(SHOP), OTHER), "PEER_MISBEHAVED"],
      [{}, "MALFORMED"],
    ]) {
      const response = await fetch(`${url}/session`, { method: "POST", headers: { ...headers, cookie } });
      expect([response.status, (await response.json()).code, cookieOf(response) ?? cookie]).toEqual([
        403,
        code,
        cookie,
      ]);
    }
    expect(await me(cookie)).toMatchObject({ policy: "member" });
  });

  test("a store that fails is the server's error, not a refusal", async () => {
    const { url, ticketFor } = await site({ set() {}, take: () => Promise.reject(new Error("down")) });
    const error = await failure(redeemTicket(await logIn(ticketFor.server.url), `${url}/session`));
    expect([error.code, error.cause.status]).toEqual(["CONNECTION", 500]);
  });
});

test("redeemTicket ends in a coded error whatever the server does, and follows no redirect", async () => {
  const paths = [];
  const http = createHttpServer((request, response) => {
    paths.push(request.url);
    if (request.url === "/banned") response.writeHead(403).end("You are banned");
    if (request.url === "/moved") response.writeHead(307, { location: "/banned" }).end();
    if (request.url === "/cut") response.destroy();
  });
  const url = addressOf(await listening(http));
  const { server } = await ticketOffice(createTickets({ origin: SHOP }));
  const attempt = async (path, options, at = server) => failure(redeemTicket(await logIn(at.url), url + path, options));

  const banned = await attempt("/banned");
  expect([banned.code, await banned.cause.text()]).toEqual(["DECLINED", "You are banned"]);
  expect((await attempt("/moved")).code).toBe("CONNECTION");
  expect((await attempt("/cut")).code).toBe("CONNECTION");
  expect(paths).toEqual(["/banned", "/moved", "/cut"]);
  expect((await attempt("/hung", { timeout: 200 })).code).toBe("TIMEOUT");
  expect((await attempt("/hung", { signal: AbortSignal.abort() })).code).toBe("ABORTED");
  expect((await attempt("/", { timeout: 50 }, await serve())).code).toBe("TIMEOUT");
  expect((await attempt("/", {}, await serve({ onSession: (session) => session.send("hi") }))).code).toBe(
    "PEER_MISBEHAVED",
  );

  const session = await logIn(server.url);
  for (const given of [
    [Promise.resolve(session), url],
    [session],
    [session, "no address"],
    [session, url, { ttl: 1 }],
  ]) {
    expect(await codeOf(redeemTicket(...given))).toBe("INVALID_ARGUMENT");
  }
  await session.close();
});
