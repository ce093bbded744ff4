import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { prepareLogin, RevocationList } from "abke";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { UnreadOffers } from "../../dist/server/login/unread-offers.js";
import { expectFailure, handshake } from "../login/support.js";
import { helloFrame } from "../server/login-support.js";
import { rawClient, until } from "../server/support.js";
import { ADULT, makeIssuer, makeSecrets, serveMembers, tampered, visit } from "./support.js";

const revocable = (options) => makeIssuer({ pseudonyms: false, ...options });
const [gov, next, plain] = [await revocable(), await revocable(), await revocable({ revocable: false })];
const [jo, thief] = [await gov.issue(ADULT), await gov.issue(ADULT)];
const listOf = (credential, issuer = gov) => issuer.revocationList([credential.revocationId]);

/** Where a list's fields start. */
const [KEY_ID, MADE_AT, CODED] = [9, 41, 65];
const forge = (list, change) => RevocationList.from(tampered(list, change));
const postdate = (bytes) => bytes.writeBigUInt64BE(bytes.readBigUInt64BE(MADE_AT) + 60_000n, MADE_AT);

function shiftClock(ms) {
  vi.restoreAllMocks();
  const { now } = Date;
  vi.spyOn(Date, "now").mockImplementation(() => now() + ms);
}
afterEach(() => vi.restoreAllMocks());

test("a credential and its delegates stop when the list comes, and the server hears only a decline", async () => {
  const server = await serveMembers([gov], { revocations: [await gov.revocationList([])] });
  const prepared = await prepareLogin({ credentials: [thief] });
  expect(await visit(server.url, [thief])).toBe("in");
  await server.setRevocations([await listOf(thief)]);

  await expectFailure(prepared.connect(server.url, { approve: () => true }), "REVOKED", '"gov"');
  expect(await visit(server.url, [await thief.delegate(["adult"])])).toBe("REVOKED");
  expect(await visit(server.url, [thief, await jo.delegate(["adult"])])).toBe("in");
  const session = await (await prepareLogin({ credentials: [jo] })).connect(server.url, { approve: () => true });
  expect(await session.receive().finally(() => session.close())).toBe("undefined");
  expect(server.errors.map(({ code }) => code)).toEqual(["DECLINED", "DECLINED"]);
});

test("it works with ibe", async () => {
  const issuer = await revocable({ scheme: "ibe" });
  const credential = await issuer.issue(ADULT);
  const server = await serveMembers([issuer], {
    revocations: [await issuer.revocationList([credential.revocationId ^ 1])],
  });
  expect(await visit(server.url, [credential])).toBe("in");
  await server.setRevocations([await issuer.revocationList([credential.revocationId])]);
  expect(await visit(server.url, [credential])).toBe("REVOKED");
});

test("each of several issuers revokes its own, beside a pseudonym", async () => {
  const link = { federation: "eu", subject: "jo", epoch: "1" };
  const [uni, [holderSecret]] = [await makeIssuer({ name: "uni" }), await makeSecrets(1)];
  const both = [await gov.issue(ADULT, { link }), await uni.issue({ student: true }, { link, holderSecret })];
  const [govId, uniId] = both.map((each) => each.revocationId);
  const lists = async (ofGov, ofUni) => [await gov.revocationList([ofGov]), await uni.revocationList([ofUni])];
  const options = { policy: "gov.adult and uni.student", pseudonym: { issuer: "uni" } };
  const server = await serveMembers([gov, uni], { ...options, revocations: await lists(uniId, govId) });
  expect(await visit(server.url, both)).toHaveLength(64);
  for (const ids of [
    [govId, govId],
    [uniId, uniId],
  ]) {
    await server.setRevocations(await lists(...ids));
    expect(await visit(server.url, both)).toBe("REVOKED");
  }
});

test("workers batch logins under different keys, and a pooled garbling does not outlast its list", async () => {
  const credentials = [jo, await next.issue(ADULT), await plain.issue(ADULT)];
  const revocations = [
    await listOf(thief),
    await next.revocationList([1, 2, 3].map((bit) => credentials[1].revocationId ^ bit)),
  ];
  const server = await serveMembers([plain, next, gov], { revocations, workers: 1 });
  const all = () => Promise.all([...credentials, ...credentials].map((each) => visit(server.url, [each])));
  expect(await all()).toEqual(Array(6).fill("in"));
  await until(() => server.metrics().garbledAhead === 6);
  await server.setRevocations([await gov.revocationList([jo.revocationId ^ 1]), await listOf(credentials[1], next)]);
  expect(await all()).toEqual(["in", "REVOKED", "in", "in", "REVOKED", "in"]);
});

test("version 1 is offered no revocable key", async () => {
  const terms = { version: 1, policy: "adult", lists: [await listOf(thief)] };
  const run = (issuers, credential) => handshake({ ...terms, issuers }, { credentials: [credential] });
  expect((await run([gov], thief)).server.code).toBe("UNSUPPORTED_VERSION");
  expect((await run([gov, plain], thief)).client.code).toBe("WRONG_AUTHORITY");
  expect((await run([gov, plain], await plain.issue(ADULT))).server).toHaveProperty("secrets");
});

describe("a server keeps its list", () => {
  test("against one that is forged, another key's, older, of the same time, ahead or lapsed", async () => {
    const older = await gov.revocationList([]);
    const time = Date.now() + 1000;
    const madeAt = (now, ids, options) => {
      vi.spyOn(Date, "now").mockReturnValue(now);
      return gov.revocationList(ids, options).finally(() => vi.restoreAllMocks());
    };
    const held = await madeAt(time, [thief.revocationId]);
    const ahead = await madeAt(time + 3_600_000, []);
    const twin = await madeAt(time, []);
    const renamed = await forge(await next.revocationList([]), (bytes) => bytes.write(gov.publicKey.id, KEY_ID, "hex"));
    const server = await serveMembers([gov], { revocations: [held] });
    const brief = await gov.revocationList([], { validFor: 60_000 });
    const refusals = [
      [[await forge(older, postdate)], "INTEGRITY", "forged"],
      [[renamed], "INTEGRITY", "forged"],
      [[older], "INVALID_ARGUMENT", "older"],
      [[twin], "INVALID_ARGUMENT", "same time"],
      [[brief, ahead], "INVALID_ARGUMENT", "ahead"],
      ...[held, undefined, [held.toText()]].map((lists) => [lists, "INVALID_ARGUMENT", "RevocationList"]),
    ];
    for (const [lists, code, words] of refusals) await expectFailure(server.setRevocations(lists), code, words);
    shiftClock(120_000);
    await expectFailure(server.setRevocations([brief]), "EXPIRED", "lapsed");
    await server.setRevocations([await RevocationList.from(held.toText())]);
    expect([await visit(server.url, [thief]), await visit(server.url, [jo])]).toEqual(["REVOKED", "in"]);

    await expectFailure(serveMembers([gov], { revocations: [renamed] }), "INTEGRITY");
    await expectFailure(serveMembers([next], { revocations: [held] }), "WRONG_AUTHORITY", next.publicKey.id);
  });

  test("and never sees one that is unsorted, too long or impossibly dated", async () => {
    const list = await gov.revocationList([0, 1]);
    for (const lapsesAt of [0n, 2n ** 53n]) {
      await expectFailure(
        forge(list, (bytes) => bytes.writeBigUInt64BE(lapsesAt, MADE_AT + 8)),
        "MALFORMED",
        "times",
      );
    }
    await expectFailure(
      forge(list, (bytes) => bytes.writeUInt8(0xff, CODED + 2)),
      "MALFORMED",
      "ascend",
    );
    await expectFailure(
      forge(list, (bytes) => bytes.writeUInt32BE(250_001, CODED - 8)),
      "LIMIT_EXCEEDED",
      "250000",
    );
  });

  test("when the key is withdrawn and comes back", async () => {
    const older = await gov.revocationList([]);
    const server = await serveMembers([gov], { revocations: [await listOf(thief)] });
    await server.setIssuers([plain.publicKey]);
    await server.setRevocations([older]);
    await server.setIssuers([gov.publicKey]);
    expect(await visit(server.url, [thief])).toBe("REVOKED");

    await server.setIssuers([plain.publicKey]);
    await server.setRevocations([await listOf(jo), await forge(older, postdate)]);
    await server.setIssuers([gov.publicKey]);
    expect(await visit(server.url, [jo])).toBe("REVOKED");
  });
});

test("a forged list that came before its key displaces and blocks nothing", async () => {
  const forged = await forge(await gov.revocationList([]), postdate);
  const genuine = await listOf(thief);
  for (const early of [[forged, genuine], [genuine, forged], [forged]]) {
    const server = await serveMembers([plain]);
    for (const list of early) await server.setRevocations([list]);
    await server.setIssuers([gov.publicKey]);
    if (!early.includes(genuine)) {
      expect(await visit(server.url, [thief])).toBe("BUSY");
      await server.setRevocations([genuine]);
    }
    expect(await visit(server.url, [thief])).toBe("REVOKED");
  }
});

test("a lapsed list of a key that the server lacks does not hold up the others", async () => {
  const server = await serveMembers([gov], { revocations: [await gov.revocationList([])] });
  const stray = await next.revocationList([], { validFor: 1 });
  await until(() => Date.now() > stray.lapsesAt);
  await server.setRevocations([stray, await listOf(thief)]);
  expect(await visit(server.url, [thief])).toBe("REVOKED");
});

test("a key whose list has lapsed is left out, and the operator hears of it", async () => {
  const server = await serveMembers([gov, plain], {
    revocations: [await gov.revocationList([], { validFor: 60_000 })],
  });
  shiftClock(120_000);
  expect(await visit(server.url, [jo])).toBe("WRONG_AUTHORITY");
  await server.setIssuers([gov.publicKey]);
  expect(await visit(server.url, [jo])).toBe("BUSY");
  expect(server.errors.filter(({ routine }) => !routine).map(({ code }) => code)).toEqual(["EXPIRED"]);
  await server.setRevocations([await gov.revocationList([])]);
  expect(await visit(server.url, [jo])).toBe("in");
});

describe("the longest lists", async () => {
  const ids = Array.from({ length: 250_000 }, (_, index) => 67 * index).filter((id) => id !== jo.revocationId);
  const longest = [await gov.revocationList(ids.with(0, thief.revocationId)), await next.revocationList(ids)];

  test("fit in an offer, and in cost", async () => {
    const server = await serveMembers([gov, next], { revocations: longest });
    expect([await visit(server.url, [jo]), await visit(server.url, [thief])]).toEqual(["in", "REVOKED"]);
    const base = await gov.publicKey.cost("adult");
    const { inputBits, andGates } = await gov.publicKey.cost("adult", { revocations: [longest[0]] });
    expect(inputBits - base.inputBits).toBe(24);
    expect(andGates - base.andGates).toSatisfy((gates) => gates > 4096 && gates < 8400);
    expect(await gov.publicKey.cost("adult", { revocations: [await gov.revocationList([])] })).toEqual(base);
    await expectFailure(gov.publicKey.cost("adult", { revocations: [longest[1]] }), "WRONG_AUTHORITY");
  });

  // A Unix socket's buffer is smaller than this offer, where loopback TCP would swallow it.
  test("cost a client that does not read them its connection", async () => {
    const folder = mkdtempSync(join(tmpdir(), "abke-offers-"));
    const http = createHttpServer().listen(join(folder, "socket"));
    onTestFinished(() => http.close(() => rmSync(folder, { recursive: true })));
    await once(http, "listening");
    const options = { server: http, audience: "wss://chat.example", limits: { offerBytes: 1_200_000 } };
    const server = await serveMembers([gov, next], { ...options, revocations: longest });
    const hello = await helloFrame();
    for (let count = 1; count <= 4; count++) {
      const socket = await rawClient(`ws+unix:${join(folder, "socket")}`);
      socket.pause();
      socket.send(hello);
      await until(() => server.metrics().timings.offer.count === count);
    }
    await until(() => server.metrics().active.connections === 2);
    expect(server.errors.map(({ code }) => code)).toEqual(["BUSY", "BUSY"]);
  });
});

test("offers that nobody reads are bounded, and the oldest go first", () => {
  const [offers, dropped] = [new UnreadOffers(250), []];
  const add = (name, isBehind) => offers.add({ isBehind, dropForUnreadOffer: () => dropped.push(name) }, 100);
  for (const [name, isBehind] of Object.entries({ first: true, reading: false, second: true })) add(name, isBehind);
  expect(dropped).toEqual([]);
  add("third", true);
  expect(dropped).toEqual(["first"]);
});
