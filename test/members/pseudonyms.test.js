import { connect, MemoryLedger, prepareLogin } from "abke";
import { expect, test, vi } from "vitest";
import { expectFailure, handshake } from "../login/support.js";
import { until } from "../server/support.js";
import { ADULT, enrol, makeIssuer, makeSecrets, serveMembers, visit } from "./support.js";

const ledger = new MemoryLedger();
const link = { federation: "eu", subject: "jo", epoch: "1" };
const gov = await makeIssuer({ revocable: false, ledger });
const plain = await makeIssuer({ revocable: false, pseudonyms: false });
const uni = await makeIssuer({ name: "uni", revocable: false, pseudonyms: false });
const [joSecret, annSecret] = await makeSecrets(2);
const jo = await enrol(gov, "jo", joSecret, { link });
const HEX = /^[0-9a-f]{64}$/;

const topicOf = (request) => new URL(request.url, "ws://host").searchParams.get("topic");
const byTopic = async (request) => topicOf(request) !== null && { topic: topicOf(request) };

test("it outlasts a renewal and a rotation, and differs between people, topics and sites", async () => {
  const rotated = await makeIssuer({ ledger });
  const revocations = [await rotated.revocationList([7])];
  const server = await serveMembers([gov, rotated], { pseudonym: byTopic, revocations });
  const at = (topic, credential = jo) => visit(`${server.url}/?topic=${encodeURIComponent(topic)}`, [credential]);
  const account = await at("");
  expect(account).toMatch(HEX);
  expect(await at("", await enrol(gov, "jo", joSecret))).toBe(account);
  expect(await at("", await rotated.issue(ADULT, { holderSecret: joSecret }))).toBe(account);

  const vote = await at("caf\u00e9");
  expect(await at("cafe\u0301")).toBe(vote);
  const elsewhere = await visit((await serveMembers([gov], { pseudonym: true })).url, [jo]);
  const names = [account, vote, elsewhere, await at("", await enrol(gov, "ann", annSecret))];
  expect(new Set(names.filter((name) => HEX.test(name))).size).toBe(4);
  expect(await visit(server.url, [jo])).toBe("in");
});

test("approve sees the request, and a client that has not opted in declines unasked", async () => {
  const server = await serveMembers([gov], { pseudonym: { topic: "poll 7" } });
  const approve = vi.fn(() => true);
  expect(await visit(server.url, [jo], { approve, pseudonyms: undefined })).toBe("DECLINED");
  expect(approve).not.toHaveBeenCalled();
  const name = await visit(server.url, [jo], { approve });
  const site = new URL(server.url.replace("ws", "http")).origin;
  expect(approve.mock.calls[0][0].pseudonym).toEqual({ site, topic: "poll 7", issuer: "gov" });
  await expectFailure(
    connect(server.url, { credentials: [jo], approve, pseudonyms: "no" }),
    "INVALID_ARGUMENT",
    "true or false",
  );

  for (const [early, late] of [
    [{ pseudonyms: true }, {}],
    [{}, { pseudonyms: true }],
  ]) {
    const session = await (await prepareLogin({ credentials: [jo], ...early })).connect(server.url, {
      approve,
      ...late,
    });
    expect(session.pseudonym).toBe(name);
    await session.close();
  }
});

test("a server that names another site gets a decline, and the visitor is not asked", async () => {
  const server = await serveMembers([gov], { pseudonym: { site: "https://forum.example" } });
  const approve = vi.fn(() => true);
  expect(await visit(server.url, [jo], { approve })).toBe("PEER_MISBEHAVED");
  await until(() => server.errors.length);
  expect([approve.mock.calls, server.errors.map(({ code }) => code)]).toEqual([[], ["DECLINED"]]);
});

test("for a page that relays the login, the site must be that page", async () => {
  const page = "https://app.example";
  const run = async (site) => {
    const terms = { issuers: [gov], policy: "adult", pages: [page], pseudonym: { issuer: "gov", site, topic: "" } };
    return (await handshake(terms, { credentials: [jo], page, pseudonyms: true })).client;
  };
  expect((await run(page)).pseudonym).toMatch(HEX);
  expect((await run("https://chat.example")).code).toBe("PEER_MISBEHAVED");
});

test("a delegate, a key without pseudonyms and version 1 cannot serve", async () => {
  const { url } = await serveMembers([gov, plain], { pseudonym: true });
  const delegate = await jo.delegate(["adult"]);
  expect(await visit(url, [delegate])).toBe("NOT_SATISFIED");
  expect(await visit(url, [await plain.issue(ADULT)])).toBe("WRONG_AUTHORITY");
  expect(await visit(url, [delegate, jo])).toMatch(HEX);

  const terms = { version: 1, issuers: [gov], policy: "adult" };
  expect((await handshake(terms, { credentials: [jo] })).server).toHaveProperty("secrets");
  const pseudonym = { issuer: "gov", site: "https://chat.example", topic: "" };
  expect((await handshake({ ...terms, pseudonym }, { credentials: [jo] })).server.code).toBe("UNSUPPORTED_VERSION");
});

test("its issuer is in the offer even if the policy reads only another", async () => {
  const policy = (request) => (request.url === "/students" ? "uni.student" : "true");
  const { url } = await serveMembers([gov, uni], { policy, pseudonym: { issuer: "gov" } });
  const student = await uni.issue({ student: true }, { link });
  const name = await visit(url, [jo]);
  expect(name).toMatch(HEX);
  expect(await visit(`${url}/students`, [student, jo])).toBe(name);
  expect(await visit(`${url}/students`, [student])).toBe("WRONG_AUTHORITY");
  expect(await visit(`${url}/students`, [await uni.issue({ student: true }), jo])).toBe("NOT_SATISFIED");
});

test("bad settings are refused before the server listens, and a function's reach onError", async () => {
  const audience = ["wss://a.example", "wss://b.example"];
  const refusals = [
    [[plain], { pseudonym: true }, "pseudonyms: true"],
    [
      [await makeIssuer({ scheme: "ibe", pseudonyms: false, revocable: false })],
      { pseudonym: true, policy: () => "adult" },
      '"elh"',
    ],
    [[gov, uni], { pseudonym: true }, "{ issuer }"],
    [[gov], { pseudonym: { issuer: "uni" } }, "not one of"],
    [[gov], { pseudonym: true, audience }, "{ site }"],
    [[gov], { pseudonym: { site: "https://c.example" }, audience }, "No client would accept"],
    ...["a.example", "https://a.example/forum", 7].map((site) => [[gov], { pseudonym: { site } }, "pseudonym.site"]),
    ...["poll\n7", "poll\u200b", 7, null].map((topic) => [[gov], { pseudonym: { topic } }, "topic"]),
    ...["poll", 1, null, []].map((pseudonym) => [[gov], { pseudonym }, "pseudonym must be"]),
    [[gov], { pseudonym: { topics: "" } }, "topics"],
  ];
  for (const [issuers, options, words] of refusals)
    await expectFailure(serveMembers(issuers, options), "INVALID_ARGUMENT", words);
  await expectFailure(serveMembers([gov], { pseudonym: { topic: "7".repeat(257) } }), "LIMIT_EXCEEDED", "topic");
  await serveMembers([gov], { pseudonym: { site: "wss://A.example:443/" }, audience });
  await expectFailure(
    (await serveMembers([gov], { pseudonym: true })).setIssuers([plain.publicKey]),
    "INVALID_ARGUMENT",
  );

  const forgetful = await serveMembers([gov], { pseudonym() {} });
  expect(await visit(forgetful.url, [jo])).toBe("INTERNAL");
  expect(forgetful.errors).toMatchObject([{ code: "INVALID_ARGUMENT", routine: false }]);
});

test("cost counts one more bit", async () => {
  const { inputBits, andGates } = await gov.publicKey.cost("adult");
  expect(await gov.publicKey.cost("adult", { pseudonym: true })).toEqual({ inputBits: inputBits + 1, andGates });
  await expectFailure(plain.publicKey.cost("adult", { pseudonym: true }), "INVALID_ARGUMENT", "pseudonyms");
});
