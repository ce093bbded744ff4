import dns from "node:dns";
import { once } from "node:events";
import { connect as dial } from "node:net";
import { Credential, HolderSecret, IssuerPublicKey, redeemTicket } from "abke";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Channel } from "../../dist/channel/channel.js";
import { dialConnection } from "../../dist/channel/dial.js";
import { CHANNEL_LIMITS } from "../../dist/channel/limits.js";
import { importKeys, Session } from "../../dist/channel/session.js";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { socketLink } from "../../dist/login/link.js";
import { buildDemo } from "../../scripts/build-demo.mjs";

let startDemo;
let demo;

beforeAll(async () => {
  // Node finds *.localhost only where the system does, so it is told what browsers know.
  const { lookup } = dns;
  vi.spyOn(dns, "lookup").mockImplementation((host, ...rest) =>
    lookup(host.endsWith(".localhost") ? "127.0.0.1" : host, ...rest),
  );
  ({ startDemo } = await buildDemo("test-demo-server"));
  demo = await startDemo({ port: 0 });
});
afterAll(() => demo?.close());

const at = (host, path = "") => `http://${host}.localhost:${new URL(demo.url).port}${path}`;
const stateOf = async (host) => (await fetch(at(host, "/api/state"))).json();
const bytesFrom = async (response) => new Uint8Array(await (await response).arrayBuffer());

function post(host, path, data = {}, headers = {}) {
  const body = typeof data === "string" || data instanceof Uint8Array ? data : JSON.stringify(data);
  return fetch(at(host, `/api/${path}`), { method: "POST", body, headers });
}

const DANA = { name: "Dana", born: "1990-04-01", country: "DE", place: "Berlin", driver: true, student: true };

/** A new resident, with what a wallet would do for them. */
async function resident(facts) {
  const { id } = await (await post("issuer", "residents", { ...DANA, ...facts })).json();
  const { edition, keys } = await stateOf("issuer");
  const ownSecret = await HolderSecret.create();
  const call = (path, body) => post("issuer", `${edition}/residents/${id}/${path}`, body);
  const request = async (card, holderSecret = ownSecret) =>
    Credential.request(
      await IssuerPublicKey.from(keys[card]),
      await bytesFrom(call(`${card}/offer`)),
      card === "gov" ? { holderSecret } : {},
    );
  async function get(card, holderSecret) {
    const pending = await request(card, holderSecret);
    return pending.finish(await bytesFrom(call(`${card}/respond`, pending.request)));
  }
  return { call, request, get, record: async () => (await stateOf("issuer")).residents.find((each) => each.id === id) };
}

/** Node's `connect` takes plain ws:// only by a loopback address, so this dials that, as a browser does for the name. */
async function logIn(site, door, ...credentials) {
  const login = await PreparedLogin.prepare({ credentials });
  const url = new URL(`/login/${site}/${door}`, demo.url.replace("http", "ws"));
  const connection = await dialConnection(url, new AbortController().signal);
  const terms = { version: connection.version, audience: at(site).replace("http", "ws"), pseudonyms: true };
  const keys = await importKeys(await login.run(socketLink(connection), { ...terms, approve: () => true }));
  return new Session(new Channel(connection, keys, CHANNEL_LIMITS), keys.exporter);
}

const enter = (policy, card) => logIn("club", `custom?${new URLSearchParams({ room: "custom", policy })}`, card);
const nextLine = async (session) => JSON.parse(await session.receive()).text;

/** Sends text that `fetch` would tidy or refuse, and resolves to the status. */
async function sendRaw(text) {
  const socket = dial(new URL(demo.url).port, "127.0.0.1");
  socket.write(text);
  const [answer] = await once(socket, "data");
  socket.destroy();
  return Number(String(answer).split(" ")[1]);
}

test("pages come with a strict policy, and only built files are served", async () => {
  for (const path of ["/", "/encryption"]) {
    const response = await fetch(demo.url + path);
    expect(response.headers.get("content-security-policy")).toContain(
      "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:;",
    );
    expect(await response.text()).toContain(`<a href="${path}" aria-current="page">`);
  }
  for (const path of [
    "/../server.js",
    "/%2e%2e/server.js",
    "/%",
    "/modules/../../server.js",
    "/modules/%2e%2e/modules.js",
    "/__proto__",
    "/chunks",
  ]) {
    expect(await sendRaw(`GET ${path} HTTP/1.1\r\nHost: localhost\r\n\r\n`), path).toBe(404);
  }
});

test("each host serves its own page and routes alone, and no other site can call them", async () => {
  for (const [host, link] of Object.entries({ issuer: "town-hall", forum: "forum", club: "club" })) {
    const response = await fetch(`${demo.url}/${link}`);
    expect(response.url).toBe(at(host, "/"));
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'self'; object-src 'none'/);
    expect(await response.text()).toContain(`<a href="/${link}" aria-current="page">`);
    expect((await post(host, "sign-out", {}, { origin: at("wallet") })).status).toBe(403);
  }
  expect((await fetch(at("forum", "/wallet"))).url).toBe(at("wallet", "/"));
  for (const url of [`${demo.url}/api/state`, at("wallet", "/api/state"), at("forum", "/encryption.html")]) {
    expect((await fetch(url)).status, url).toBe(404);
  }
});

test("bad requests are refused, and the server goes on", async () => {
  const people = [
    { name: " " },
    { name: "a\u202eb" },
    { born: "1990-02-30" },
    { born: "2999-01-01" },
    { place: "__proto__" },
  ];
  for (const body of ["", "{", "null", "[]", ...people.map((facts) => ({ ...DANA, ...facts }))]) {
    expect((await post("issuer", "residents", body)).status, JSON.stringify(body)).toBe(400);
  }
  const dana = await resident();
  expect((await dana.call("gov/respond", "nonsense")).status).toBe(400);
  expect((await dana.call("gov/respond", new Uint8Array(1_000_000))).status).toBe(413);
  expect((await dana.call("passport/offer")).status).toBe(404);
  expect((await post("issuer", "older/residents/1/gov/offer")).status).toBe(409);
  expect((await post("forum", "posts", { text: "hi" })).status).toBe(401);
  expect((await post("forum", "ban", { pseudonym: "nobody" })).status).toBe(404);
  expect((await post("club", "check", { text: 7 })).status).toBe(400);
  expect(await sendRaw("nonsense\r\n\r\n")).toBe(400);

  const card = await dana.get("gov");
  for (const query of [
    "room=attic",
    "room=custom",
    "room=custom&policy=((",
    `room=custom&policy=${"a".repeat(1001)}`,
  ]) {
    await expect(logIn("club", `custom?${query}`, card), query).rejects.toMatchObject({ name: "AbkeError" });
  }
  const session = await enter("true", card);
  expect(await nextLine(session)).toContain("You meet the policy");
  await session.close();
});

test("one rule is one room however it is written, and a departure is announced", async () => {
  const card = await (await resident({ name: "Emil" })).get("gov");
  const first = await enter("driver and country in (DE, FR)", card);
  const elsewhere = await enter("driver or country in (DE, FR)", card);
  const second = await enter('(gov.country in ("FR",DE))  and driver', card);
  await second.close();
  const lines = [await nextLine(first), await nextLine(first), await nextLine(first)];
  expect(lines.slice(1)).toEqual([expect.stringMatching(/has come in/), expect.stringMatching(/has left/)]);
  await elsewhere.send("anyone?");
  expect([await nextLine(elsewhere), await nextLine(elsewhere)][1]).toBe("anyone?");
  await Promise.all([first.close(), elsewhere.close()]);
});

test("two votes at once count once, and a ban outlasts a renewal", async () => {
  const fay = await resident({ name: "Fay" });
  const cards = [await fay.get("gov"), await fay.get("gov")];
  const sessions = await Promise.all(cards.map((card) => logIn("forum", "poll", card)));
  for (const session of sessions) session.send("Flats");
  expect((await Promise.all(sessions.map((session) => session.receive()))).sort()).toEqual(["counted", "voted before"]);

  async function postWith(card) {
    const answer = await redeemTicket(await logIn("forum", "account", card), at("forum", "/api/session"));
    return (await post("forum", "posts", { text: "hi" }, { cookie: answer.headers.get("set-cookie").split(";")[0] }))
      .status;
  }
  expect(await postWith(cards[0])).toBe(200);
  const { accounts, voters, tally } = await stateOf("forum");
  expect([tally.Flats, accounts.length, voters.includes(accounts[0].pseudonym)]).toEqual([1, 1, false]);
  await post("forum", "ban", { pseudonym: accounts[0].pseudonym, banned: true });
  expect(await postWith(cards[1])).toBe(403);
});

test("a revocation takes every renewal, and no card can be filed under someone else", async () => {
  const [gus, hal] = [await resident({ name: "Gus" }), await resident({ name: "Hal" })];
  const cards = [await gus.get("gov"), await gus.get("gov")];
  expect((await hal.call("gov/respond", (await gus.request("gov")).request)).status).toBe(409);
  await gus.call("revoke");
  await expect(logIn("forum", "poll", cards[0])).rejects.toMatchObject({ code: "REVOKED" });
  await expect(logIn("club", "rooms?room=adults", cards[1])).rejects.toMatchObject({ code: "REVOKED" });
});

test("a second wallet is refused in plain words, until the first is reported lost", async () => {
  const ida = await resident({ name: "Ida" });
  const lost = await ida.get("gov");
  const refusal = await ida.call("gov/respond", (await ida.request("gov", await HolderSecret.create())).request);
  expect((await refusal.json()).message).toMatch(/^Ida is enrolled with another wallet/);
  await ida.call("reset");
  await (await logIn("club", "account", await ida.get("gov", await HolderSecret.create()))).close();
  await expect(logIn("club", "account", lost)).rejects.toMatchObject({ code: "REVOKED" });
});

test("the rooms that need other cards admit those who meet them, and a renewed card can be paired again", async () => {
  const jo = await resident({ name: "Jo", born: `${new Date().getFullYear() - 20}-01-01` });
  const room = async (id, ...cards) => nextLine(await logIn("club", `rooms?room=${id}`, ...cards));
  const [, student, renewed] = [await jo.get("gov"), await jo.get("uni"), await jo.get("gov")];
  expect(await jo.record()).toMatchObject({ idCard: "valid", unpaired: "uni" });
  await expect(room("discount", renewed, student)).rejects.toMatchObject({ code: "NOT_SATISFIED" });
  expect(await room("discount", renewed, await jo.get("uni"))).toContain("Half price");
  expect(await room("nearby", await jo.get("geo"))).toContain("neighbour");
  const late = await resident({ name: "Kit", minutesAgo: 60 });
  await expect(room("nearby", await late.get("geo"))).rejects.toMatchObject({ code: "NOT_SATISFIED" });
});

test("a page that is still being built says so, and so do its routes", async () => {
  const unbuilt = new Set(["benchmarks", "club"]);
  const early = await startDemo({ port: 0, unbuilt });
  onTestFinished(early.close);
  const statuses = (...paths) => Promise.all(paths.map(async (path) => (await fetch(early.url + path)).status));
  expect(await statuses("/", "/benchmarks", "/benchmarks.html")).toEqual([200, 503, 503]);
  expect((await fetch(`${early.url}/benchmarks/bn254/elh/10-1000`, { method: "POST" })).status).toBe(503);
  const club = `http://club.localhost:${new URL(early.url).port}/`;
  expect(await fetch(club)).toMatchObject({ status: 503, url: `${early.url}/club` });
  unbuilt.clear();
  expect(await fetch(`${early.url}/club`)).toMatchObject({ status: 200, url: club });
  expect(await statuses("/benchmarks", "/benchmarks.html")).toEqual([200, 200]);
});

test("a port that is taken is reported as such, which npm start relies on", async () => {
  const port = Number(new URL(demo.url).port);
  await expect(startDemo({ port })).rejects.toMatchObject({ syscall: "listen", code: "EADDRINUSE" });
});
