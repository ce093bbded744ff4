import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Issuer, ServerIdentity } from "abke";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { here } from "../../dist/engine/runner.js";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { checkTerms, garbleAhead, ServerHandshake } from "../../dist/login/server-handshake.js";
import {
  AUDIENCE,
  afterChallenge,
  expectFailure,
  handshake,
  SCHEMES,
  STEPS,
  upToKey,
  VERSIONS,
  verdict,
} from "./support.js";

const schema = { adult: "flag", country: { type: "enum", values: ["Germany", "France"] } };
const policy = "adult and country == Germany";
const values = { adult: true, country: "Germany" };

afterEach(() => vi.restoreAllMocks());

describe.each(VERSIONS.flatMap((version) => SCHEMES.map((scheme) => [scheme, version])))(
  "%s in version %i",
  (scheme, version) => {
    const steps = STEPS[version];
    let issuer, credentials, terms, anotherLogin;
    beforeAll(async () => {
      issuer = await Issuer.create({ name: "government", schema, scheme });
      credentials = [await issuer.issue(values)];
      terms = { version, issuers: [issuer.publicKey], policy, audiences: [AUDIENCE] };
      anotherLogin = await handshake(terms, { credentials });
    });

    test("shows the request, agrees on fresh secrets, and puts no text in the traffic", async () => {
      const approve = vi.fn(async () => true);
      const first = await handshake(terms, { credentials, approve });
      const second = await handshake(terms, { credentials, ahead: true });
      expect(approve.mock.calls).toEqual([
        [expect.objectContaining({ audience: AUDIENCE, issuers: ["government"], policy: first.server.policy })],
      ]);
      expect(first.server.issuerKeys).toEqual([{ name: "government", keyId: issuer.publicKey.id }]);
      for (const { client, server, traffic } of [first, second]) {
        expect(client.send).toEqual(server.secrets.receive);
        expect(Buffer.concat(traffic).toString("latin1")).not.toMatch(/adult|country|Germany|government|example/);
      }
      expect(first.client.exporter).not.toEqual(second.client.exporter);
    });

    test("declines alike, whatever the reason, and always asks first", async () => {
      const stranger = await Issuer.create({ name: "government", schema, scheme });
      const reasons = [
        ["DECLINED", { credentials, approve: () => false }],
        ["DECLINED", { credentials, approve: () => "yes" }],
        ["DECLINED", { credentials, approve: () => Promise.reject(new Error("no prompt")) }],
        ["WRONG_AUTHORITY", { credentials: [] }],
        ["WRONG_AUTHORITY", { credentials: [await stranger.issue(values)] }],
        ["NOT_SATISFIED", { credentials: [await issuer.issue({ ...values, adult: false })] }],
        ["NOT_SATISFIED", { credentials: [await credentials[0].delegate(["adult"])] }],
        ["EXPIRED", { credentials: [await issuer.issue(values, { expires: "2001-01-01" })] }],
      ];
      const seen = new Set();
      for (const [code, options] of reasons) {
        const approve = vi.fn(options.approve ?? (() => true));
        const { client, server, traffic } = await handshake(terms, { ...options, approve });
        expect([client.code, approve.mock.calls.length]).toEqual([code, 1]);
        seen.add(JSON.stringify([server.code, server.message, traffic.map(({ length }) => length)]));
      }
      expect([...seen]).toEqual([expect.stringContaining("DECLINED")]);
    });

    describe.each(steps)("a %s that is", (target) => {
      async function tamper(change) {
        const earlier = [];
        const relay = (message, step) => {
          earlier.push(message);
          return step === target ? change(message, earlier) : [message];
        };
        return handshake(terms, { credentials }, { relay });
      }
      function expectNoSession({ client, server }, codes, wasRevealed = target === "accept") {
        // A client that has sent its finish learns of a refusal from the channel.
        if (version === 1 || !["key", "finish"].includes(target)) expect(client).toBeInstanceOf(Error);
        expect("secrets" in server).toBe(wasRevealed);
        expect([client.code, server.code].some((code) => codes.includes(code))).toBe(true);
      }
      const blamed = ["PEER_MISBEHAVED", "LIMIT_EXCEEDED"];

      test("changed, cut or extended gives no session", async () => {
        for (const change of [
          (message) => message.with(message.length >> 1, message[message.length >> 1] ^ 1),
          (message) => message.subarray(0, -1),
          (message) => Uint8Array.of(...message, 0),
        ]) {
          expectNoSession(await tamper((message) => [change(message)]), blamed);
        }
      });

      test("dropped gives no session", async () => {
        expectNoSession(await tamper(() => []), ["CONNECTION"]);
      });

      // A second copy of either side's last message is for the connection to refuse.
      test.skipIf(steps.slice(-2).includes(target))("repeated gives no session", async () => {
        expectNoSession(await tamper((message) => [message, message]), blamed, target === "open");
      });

      test("overtaken by the one before, or by its like from another login, gives no session", async () => {
        const other = anotherLogin.traffic;
        const place = steps.indexOf(target);
        expectNoSession(await tamper((message) => [other[place], message]), blamed);
        if (place > 0) expectNoSession(await tamper((message, earlier) => [earlier.at(-2), message]), blamed);
        if (place > 1) expectNoSession(await tamper((message, earlier) => [earlier.at(-3), message]), blamed);
      });
    });

    test("one bad client in a batch fails nobody else", async () => {
      const logins = [];
      for (const held of [credentials, credentials, [], credentials]) logins.push(await upToKey(terms, held));
      logins[1].message[40] ^= 1;
      const answers = await ServerHandshake.challenge(logins);
      expect(answers.map(({ code }) => code)).toEqual([undefined, "PEER_MISBEHAVED", "DECLINED", undefined]);
      for (const place of [0, 3]) {
        const { link, handshake, client } = logins[place];
        const secrets = await afterChallenge(link, handshake, version, answers[place]);
        expect((await client).exporter).toEqual(secrets.exporter);
      }
      for (const { link } of logins) link.close();
    });

    test("an error, a step out of turn or a discard leaves the server no state", async () => {
      for (const spoil of [
        (handshake) => ServerHandshake.challenge([{ handshake, message: new Uint8Array(20) }]),
        (handshake) => handshake.accept(new Uint8Array(65)).catch(() => {}),
        (handshake) => new Promise((resolve) => setTimeout(resolve, 20, handshake.discard())),
      ]) {
        const login = await upToKey(terms, credentials);
        await spoil(login.handshake);
        expect((await ServerHandshake.challenge([login]))[0].message).toContain("This login has ended");
        login.link.close();
      }
    });

    test("a pool fills to its size, and each login takes one garbling out", async () => {
      // A pool serves both versions and both schemes, so each case has a circuit of its own.
      const own = [version === 1 ? "adult" : "not adult", "country == Germany"];
      const pooled = { ...terms, policy: scheme === "elh" ? own.join(" or ") : own[version - 1] };
      const fill = async () => ((await garbleAhead(here, pooled, 2)) ? 1 + (await fill()) : 0);
      expect(await fill()).toBe(2);
      expect(await verdict([issuer], policy, credentials)).toBe(true);
      expect(await fill()).toBe(0);
      expect(await verdict([issuer], pooled.policy, credentials, { version })).toBe(true);
      expect(await fill()).toBe(1);
    });
  },
);

describe("any scheme", () => {
  let issuer, credentials, terms;
  beforeAll(async () => {
    issuer = await Issuer.create({ name: "gov", schema });
    credentials = [await issuer.issue(values)];
    terms = { version: 2, issuers: [issuer.publicKey], policy, audiences: [AUDIENCE] };
  });

  test.for([
    { work: 0, slot: 50 },
    { work: 49, slot: 50 },
    { work: 51, slot: 100 },
    { work: 130, slot: 200 },
  ])("a decline that took $work ms to decide leaves at $slot ms, and no sooner", async ({ work, slot }) => {
    for (const approved of [false, true]) {
      // The client reads the clock when `approve` answers, and again when it has decided.
      const clock = vi.spyOn(performance, "now").mockReturnValue(0);
      const approve = () => {
        clock.mockReturnValueOnce(0).mockReturnValue(work);
        return approved;
      };
      const waits = [];
      const setTimer = globalThis.setTimeout;
      vi.spyOn(globalThis, "setTimeout").mockImplementation((wake, delay, ...rest) =>
        delay ? waits.push({ wake, delay }) : setTimer(wake, delay, ...rest),
      );
      const relay = vi.fn((message) => [message]);
      const login = handshake(terms, { credentials: [], approve }, { relay });
      for (let turn = 0; turn < 1000 && !waits.length && relay.mock.calls.length < 3; turn++) await sleep(5);
      await sleep(5);
      expect([relay.mock.calls.length, waits.map(({ delay }) => work + delay)]).toEqual([2, [slot]]);
      vi.restoreAllMocks();
      waits[0].wake();
      expect((await login).server.code).toBe("DECLINED");
    }
  });

  test("an expired credential is explained as fully as one that falls short", async () => {
    const lapsed = await issuer.issue({ ...values, adult: false }, { expires: "2001-01-01" });
    const { client } = await handshake(terms, { credentials: [lapsed] });
    expect([client.code, client.missing]).toEqual(["EXPIRED", ["adult"]]);
  });

  test("picks from credentials on both curves and of both schemes", async () => {
    const others = [];
    for (const suite of [{ curve: "bn254" }, { curve: "bn254", scheme: "ibe" }, { scheme: "ibe" }]) {
      others.push(await Issuer.create({ name: "gov", schema, ...suite }));
    }
    const all = [...credentials, ...(await Promise.all(others.map((other) => other.issue(values))))];
    for (const each of [issuer, ...others]) expect(await verdict([each], policy, all)).toBe(true);
    expect(await verdict([issuer], policy, all.toReversed())).toBe(true);
    expect(await verdict([others[0]], policy, credentials)).toBe("WRONG_AUTHORITY");
  });

  test("a pinned key must have signed the offer", async () => {
    const [identity, other] = [await ServerIdentity.create(), await ServerIdentity.create()];
    for (const serverKey of [identity.publicKey, identity.publicKey.toText(), undefined]) {
      expect((await handshake({ ...terms, identity }, { credentials, serverKey })).server).toHaveProperty("secrets");
    }
    for (const wrong of [other, undefined]) {
      const approve = vi.fn();
      const options = { credentials, approve, serverKey: identity.publicKey };
      expect((await handshake({ ...terms, identity: wrong }, options)).client.code).toBe("PEER_MISBEHAVED");
      expect(approve).not.toHaveBeenCalled();
    }
  });

  test.for([
    ["https://chat.example", 2, true],
    ["https://app.example", 2, true],
    ["https://chat.example", 1, true],
    ["https://app.example", 1, false],
    ["http://chat.example", 2, false],
    ["https://evil.example", 2, false],
  ])("the page %s, in version %i, may relay a login: %s", async ([page, version, may]) => {
    const approve = vi.fn(() => true);
    const offered = { ...terms, version, pages: ["https://app.example"] };
    const { client, server } = await handshake(offered, { credentials, page, approve });
    const expected = may ? [undefined, undefined, 1] : ["PEER_MISBEHAVED", "DECLINED", 0];
    expect([client.code, server.code, approve.mock.calls.length]).toEqual(expected);
  });

  test("the request has today resolved, and a refusal says what is missing", async () => {
    const dated = await Issuer.create({ name: "gov", schema: { born: "date" } });
    const minor = await dated.issue({ born: "2020-06-01" });
    vi.spyOn(Date, "now").mockReturnValue(Date.parse("2026-03-04T05:06:07Z"));
    const approve = vi.fn(() => true);
    const asked = { issuers: [dated], policy: "born <= today - 18 years" };
    const { client } = await handshake(asked, { credentials: [minor], approve });
    expect(approve.mock.calls[0][0].policy).toBe("born <= 2008-03-04");
    expect([client.code, client.missing]).toEqual(["NOT_SATISFIED", ["born <= 2008-03-04"]]);
  });

  test("a prepared login runs once", async () => {
    const prepared = await PreparedLogin.prepare({ credentials, ahead: true });
    const link = { send: vi.fn(async () => {}), receive: async () => new Uint8Array(9) };
    const options = { version: 2, audience: AUDIENCE, approve: () => true };
    await expectFailure(prepared.run(link, options), "PEER_MISBEHAVED");
    await expectFailure(prepared.run(link, options), "INVALID_ARGUMENT", "only once");
    expect(link.send).toHaveBeenCalledOnce();
  });

  test("a prepared login that is dropped frees its keys", async () => {
    setFlagsFromString("--expose-gc");
    const collectGarbage = runInNewContext("gc");
    const calls = vi.spyOn(here, "call");
    await PreparedLogin.prepare({ credentials, ahead: true }).then(() => {});
    const [, { handle }] = calls.mock.calls.findLast(([{ name }]) => name === "login.hello");
    const freed = () => {
      collectGarbage();
      return calls.mock.calls.some(([{ name }, input]) => name === "login.discardClient" && input.handle === handle);
    };
    await expect.poll(freed, { timeout: 10_000 }).toBe(true);
  });

  test("an ELH holder declines at an IBE server, and a mixed wallet serves either", async () => {
    const ibe = await Issuer.create({ name: "gov", schema, scheme: "ibe" });
    const [forElh, forIbe] = [await credentials[0].delegate(["adult"]), await ibe.issue(values)];
    expect(await verdict([ibe], "adult", [forElh])).toBe("WRONG_AUTHORITY");
    expect(await verdict([issuer], "adult", [forIbe])).toBe("WRONG_AUTHORITY");
    for (const each of [issuer, ibe]) expect(await verdict([each], "adult", [forElh, forIbe])).toBe(true);
  });

  test("refuses bad options before it dials", async () => {
    for (const options of [{}, { credentials: [credentials[0].toText()] }, { credentials, circuits: { a: 1 } }]) {
      await expectFailure(PreparedLogin.prepare(options), "INVALID_ARGUMENT");
    }
    await expectFailure(PreparedLogin.prepare({ credentials, serverKey: issuer.toText() }), "MALFORMED", "Issuer");
  });

  test("accepts up to four keys of one name, and says which was used", async () => {
    const keys = [issuer];
    while (keys.length < 5) keys.push(await Issuer.create({ name: "gov", schema }));
    const rotated = { ...terms, issuers: [...keys.slice(0, 4), issuer] };
    const { server } = await handshake(rotated, { credentials: [await keys[3].issue(values)] });
    expect(server.issuerKeys).toEqual([{ name: "gov", keyId: keys[3].publicKey.id }]);
    expect(await verdict(keys.slice(0, 4), policy, credentials)).toBe(true);
    expect(await verdict(keys.slice(1), policy, credentials)).toBe("WRONG_AUTHORITY");
    expect(await verdict(keys, policy, credentials)).toBe("LIMIT_EXCEEDED");
  });

  test("a policy may span six IBE issuers, whose serials then take most of the input bits", async () => {
    const made = [..."abcdefg"].map((name) => Issuer.create({ name, schema: { adult: "flag" }, scheme: "ibe" }));
    const issuers = (await Promise.all(made)).map(({ publicKey }) => publicKey);
    const spanning = (count) => {
      const terms = issuers.slice(0, count).map(({ name }) => `${name}.adult`);
      // With no room in the pool this only compiles, where `checkTerms` would also prepare thousands of points.
      return garbleAhead(here, { version: 2, issuers, audiences: [AUDIENCE], policy: terms.join(" and ") }, 0);
    };
    await spanning(6);
    await expectFailure(spanning(7), "LIMIT_EXCEEDED", "input bits");
  });

  test("refuses terms that cannot work", async () => {
    const beside = async (options) => [issuer.publicKey, (await Issuer.create({ schema, ...options })).publicKey];
    for (const [change, code, words] of [
      [{ issuers: [] }, "INVALID_ARGUMENT", "at least one"],
      [{ issuers: [issuer] }, "INVALID_ARGUMENT", "publicKey"],
      [{ issuers: await beside({ name: "gov", schema: { adult: "flag" } }) }, "INVALID_ARGUMENT", "two schemas"],
      [{ issuers: await beside({ name: "uni", scheme: "ibe" }) }, "INVALID_ARGUMENT", "one scheme"],
      [{ issuers: await beside({ name: "uni", curve: "bn254" }) }, "INVALID_ARGUMENT", "one curve"],
      [{ issuers: await beside({ name: "uni" }), policy: "true" }, "POLICY_INVALID", "at least one"],
      [{ policy: 7 }, "INVALID_ARGUMENT", "string"],
      [{ policy: "adlut" }, "POLICY_INVALID", "adult"],
      [{ identity: "key" }, "INVALID_ARGUMENT", "ServerIdentity"],
      [{ pages: ["h".repeat(330_000)] }, "LIMIT_EXCEEDED", "offer"],
      [{ audiences: ["w".repeat(330_000)] }, "LIMIT_EXCEEDED", "offer"],
    ]) {
      await expectFailure(checkTerms(here, { ...terms, ...change }), code, words);
    }
    await checkTerms(here, { ...terms, policy: undefined });
  });
});
