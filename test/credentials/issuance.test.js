import { inspect } from "node:util";
import { Credential, Issuer, IssuerPublicKey, MemoryLedger } from "abke";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { expectFailure, SCHEMES, verdict } from "../login/support.js";

const schema = { adult: "flag", level: { type: "uint", bits: 4 }, nick: { type: "uint", bits: 2, optional: true } };
const values = { adult: true, level: 9 };
const link = { federation: "eu", subject: "alice", epoch: "2030" };

afterEach(() => vi.restoreAllMocks());

describe("Issuer", () => {
  let issuer;
  beforeAll(async () => {
    issuer = await Issuer.create({ name: "gov", schema });
  });

  test.each([
    [undefined, "name"],
    [{ name: "gov" }, "schema"],
    [{ name: "", schema }, "name"],
    [{ name: "gov\u202e", schema }, "name"],
    [{ name: "gov\ud800", schema }, "surrogate"],
    [{ name: "gov", schema: { age: "number" } }, "age"],
    [{ name: "gov", schema, curve: "p256" }, "curve"],
    [{ name: "gov", schema, scheme: "ac17" }, "scheme"],
    [{ name: "gov", schema, ledger: {} }, "ledger"],
    [{ name: "gov", schema, ledgr: {} }, "ledgr"],
  ])("create refuses %j", (options, words) => expectFailure(Issuer.create(options), "INVALID_ARGUMENT", words));

  test("a name may have 256 bytes", async () => {
    expect((await Issuer.create({ name: "n".repeat(256), schema })).publicKey.name).toHaveLength(256);
    await expectFailure(Issuer.create({ name: "n".repeat(257), schema }), "LIMIT_EXCEEDED", "256");
  });

  test.each([
    [undefined, undefined, "values"],
    [{ adult: true }, undefined, "level"],
    [{ level: 16 }, undefined, "level"],
    [{ level: 1, levle: 1 }, undefined, "levle"],
    [values, { expires: "2041-02-29" }, "expires"],
    [values, { expires: "2201-01-01" }, "expires"],
    [values, { expires: 2040 }, "expires"],
    [values, { expiry: "2040-01-01" }, "expiry"],
    [values, { link }, "ledger"],
    [values, { link: { ...link, epoch: 1 } }, "epoch"],
    [values, { link: null }, "link"],
  ])("issue refuses %j with %j", (given, options, words) =>
    expectFailure(issuer.issue(given, options), "INVALID_ARGUMENT", words),
  );

  test("a credential tells its holder what it says, and a log nothing", async () => {
    vi.spyOn(Date, "now").mockReturnValue(Date.parse("2028-02-29T23:59:59Z"));
    const credential = await issuer.issue(values);
    const { fields, expires, linked } = credential;
    expect([credential.values, fields, expires, linked]).toEqual([values, Object.keys(schema), "2029-02-28", false]);
    expect([credential.issuer.id, credential.issuer.schema]).toEqual([issuer.publicKey.id, schema]);
    expect((await issuer.issue(values, { expires: new Date("2040-12-31T23:00:00Z") })).expires).toBe("2040-12-31");
    for (const object of [issuer, credential]) {
      expect(`${object} ${JSON.stringify(object)} ${inspect(object)}`).toMatch(/^(\W+(Issuer|Credential)\W+){3}$/);
    }
  });

  test("has no public constructors", () => {
    for (const Class of [Issuer, IssuerPublicKey, Credential]) {
      expect(() => new Class({ name: "gov" })).toThrow(expect.objectContaining({ code: "INVALID_ARGUMENT" }));
    }
  });

  test("cost counts the bits that are read", async () => {
    const [none, some] = [await issuer.publicKey.cost("true"), await issuer.publicKey.cost("adult and level >= 8")];
    expect(some).toEqual({ inputBits: none.inputBits + 2, andGates: none.andGates + 2 });
    await expectFailure(issuer.publicKey.cost("adult and"), "POLICY_SYNTAX");
  });
});

describe.each(SCHEMES)("%s", (scheme) => {
  test("a delegate holds only its fields, and can delegate again", async () => {
    const issuer = await Issuer.create({ name: "gov", schema, scheme });
    const parent = await issuer.issue(values, { expires: "2099-01-01" });
    const child = await Credential.from((await parent.delegate(["nick", "level"])).toText());
    const grandchild = await child.delegate([]);
    expect([child.fields, child.values, grandchild.expires]).toEqual([["level", "nick"], { level: 9 }, "2099-01-01"]);
    expect(await verdict([issuer], "level > 8", [child])).toBe(true);
    expect(await verdict([issuer], "level > 8 or adult", [child])).toBe("NOT_SATISFIED");
    expect(await verdict([issuer], "true", [grandchild])).toBe(true);
    expect(await verdict([issuer], "level >= 0", [grandchild])).toBe("NOT_SATISFIED");
    for (const fields of [["adult"], ["nope"], "level", [1]]) {
      await expectFailure(child.delegate(fields), "INVALID_ARGUMENT");
    }
  });

  test("linked credentials log in across issuers, and each link is signed once", async () => {
    const ledger = new MemoryLedger();
    const gov = await Issuer.create({ name: "gov", schema, scheme, ledger });
    const uni = await Issuer.create({ name: "uni", schema: { student: "flag" }, scheme, ledger });
    await expectFailure(gov.issue({}, { link }), "INVALID_ARGUMENT", "level");
    const adult = await gov.issue(values, { link });
    const student = await Credential.from((await uni.issue(["student"], { link })).toBytes());
    const bob = await uni.issue(["student"], { link: { ...link, subject: "bob" } });

    const policy = "adult and uni.student";
    expect(await verdict([uni, gov], policy, [bob, student, adult], { ahead: true })).toBe(true);
    expect(await verdict([uni, gov], policy, [bob, adult])).toBe("NOT_SATISFIED");
    expect(await verdict([uni, gov], policy, [await student.delegate(["student"]), adult])).toBe("NOT_SATISFIED");
    expect(await verdict([uni, gov], "adult or student", [adult])).toBe("WRONG_AUTHORITY");
    expect(await verdict([uni, gov], "student", [bob])).toBe(true);

    const again = await Issuer.from(uni.toText(), { ledger });
    await expectFailure(again.issue([], { link }), "INVALID_ARGUMENT", "epoch");
  });
});

describe("blind issuance", () => {
  const ask = async (issuer, options) => Credential.request(issuer.publicKey, await issuer.offer(values, options));

  test.each(["bls12-381", "bn254"])("gives a working credential on %s", async (curve) => {
    const issuer = await Issuer.create({ name: "gov", schema, curve });
    const pending = await ask(issuer, { expires: "2099-01-01" });
    expect([pending.values, pending.expires]).toEqual([values, "2099-01-01"]);
    const response = await issuer.respond(Buffer.from(pending.request));
    await expectFailure(pending.finish(response.subarray(0, -1)), "MALFORMED");
    await expectFailure((await ask(issuer)).finish(response), "PEER_MISBEHAVED", "does not sign");
    const credential = await Credential.from((await pending.finish(response)).toText());
    expect(await verdict([issuer], "adult and level == 9", [credential])).toBe(true);
  });

  test.each([
    ["a ledger", new MemoryLedger()],
    ["no ledger", undefined],
  ])("signs one of the requests for an offer, with %s", async (_, ledger) => {
    const issuer = await Issuer.create({ name: "gov", schema, ledger });
    const twin = await Issuer.from(issuer.toBytes(), { ledger: ledger ?? new MemoryLedger() });
    const offer = await issuer.offer(values);
    const [first, second] = await Promise.all([0, 1].map(() => Credential.request(issuer.publicKey, offer)));
    const tries = [twin.respond(first.request), issuer.respond(first.request), issuer.respond(second.request)];
    const results = await Promise.allSettled(tries);
    expect(results.map(({ reason }) => reason?.code).sort()).toEqual([
      "INVALID_ARGUMENT",
      "INVALID_ARGUMENT",
      undefined,
    ]);
    await expectFailure(issuer.respond(second.request), "INVALID_ARGUMENT", "new offer");
  });

  test("a bad request does not spend the offer", async () => {
    const issuer = await Issuer.create({ name: "gov", schema, ledger: new MemoryLedger() });
    const other = await Issuer.create({ name: "gov", schema });
    const { request } = await ask(issuer);
    await expectFailure(issuer.respond(request.with(200, request[200] ^ 1)), "MALFORMED");
    await expectFailure(issuer.respond(await issuer.offer(values)), "MALFORMED", "IssuanceOffer");
    await expectFailure(issuer.respond({}), "INVALID_ARGUMENT");
    await expectFailure(other.respond(request), "WRONG_AUTHORITY");
    await expectFailure(Credential.request(other.publicKey, await issuer.offer(values)), "WRONG_AUTHORITY");
    await expectFailure((await Issuer.from(issuer.toBytes())).respond(request), "INVALID_ARGUMENT", "ledger");
    expect(await issuer.respond(request)).toBeInstanceOf(Uint8Array);
  });

  test("a link is spent by either kind of issuance", async () => {
    const issuer = await Issuer.create({ name: "gov", schema, ledger: new MemoryLedger() });
    const [first, second] = [await ask(issuer, { link }), await ask(issuer, { link })];
    expect((await first.finish(await issuer.respond(first.request))).linked).toBe(true);
    await expectFailure(issuer.respond(second.request), "INVALID_ARGUMENT", "epoch");
    await expectFailure(issuer.issue(values, { link }), "INVALID_ARGUMENT", "epoch");
  });

  test("an offer lapses", async () => {
    const issuer = await Issuer.create({ name: "gov", schema });
    const { request } = await ask(issuer, { timeout: 5000 });
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 7000);
    await expectFailure(issuer.respond(request), "EXPIRED");
  });

  test.each([
    [() => Promise.reject(new Error("the database is down")), "CONNECTION"],
    [async () => ({ rowCount: 0 }), "INVALID_ARGUMENT"],
  ])("nothing is signed when the ledger does not say true", async (claim, code) => {
    const issuer = await Issuer.create({ name: "gov", schema, ledger: { claim } });
    await expectFailure(issuer.respond((await ask(issuer)).request), code, "ledger");
    await expectFailure(issuer.issue(values, { link }), code, "ledger");
  });

  test("is not for ibe", async () => {
    const issuer = await Issuer.create({ name: "gov", schema, scheme: "ibe" });
    await expectFailure(issuer.offer(values), "INVALID_ARGUMENT", "use issue");
  });
});
