// An issuer's name and fields are its own claims. The server says whom it trusts with which name.

import { Issuer, MemoryLedger } from "abke";
import { afterEach, describe, expect, test, vi } from "vitest";
import { greet, issuer, logIn, schema, serve } from "./login-support.js";
import { codeOf, failure, until } from "./support.js";

const key = issuer.publicKey;
afterEach(() => vi.restoreAllMocks());

describe("keys under names", () => {
  test("one key or a list will do, and later changes to the object do not count", async () => {
    const next = await Issuer.create({ name: "harbour_club", schema });
    const credentials = [await next.issue({ member: true, country: "Portugal" })];
    const issuers = { harbour_club: [key] };
    const server = await serve({ issuers });
    issuers.harbour_club.push(next.publicKey);
    expect([await greet(server.url), await codeOf(logIn(server.url, { credentials }))]).toEqual([
      "hello",
      "WRONG_AUTHORITY",
    ]);
    await server.setIssuers({ harbour_club: next.publicKey });
    expect([await codeOf(logIn(server.url)), await greet(server.url, { credentials })]).toEqual([
      "WRONG_AUTHORITY",
      "hello",
    ]);
  });

  test("a key that takes another's name is refused, and its credentials do not count", async () => {
    const impostor = await Issuer.create({ name: "harbour_club", schema });
    const issuers = { harbour_club: [key], uni: [impostor.publicKey] };
    const server = await serve({ issuers: { harbour_club: [key] } });
    for (const attempt of [() => serve({ issuers }), () => server.setIssuers(issuers)]) {
      const { code, message } = await failure(attempt());
      expect([code, message]).toEqual(["INVALID_ARGUMENT", expect.stringMatching(/"uni".*"harbour_club"/)]);
    }
    const credentials = [await impostor.issue({ member: true, country: "Portugal" })];
    expect(await codeOf(logIn(server.url, { credentials }))).toBe("WRONG_AUTHORITY");
  });

  test("a name matches however its accents were typed", async () => {
    const cafe = await Issuer.create({ name: "caf\u00e9", schema });
    const server = await serve({ issuers: { "cafe\u0301": [cafe.publicKey] } });
    const credentials = [await cafe.issue({ member: true, country: "Portugal" })];
    expect(await greet(server.url, { credentials })).toBe("hello");
  });

  test.for([
    ["no name", {}],
    ["a name with no key", { harbour_club: [key], uni: [] }],
    ["a missing key", { harbour_club: undefined }],
    ["a key's text", { harbour_club: key.toText() }],
    ["a secret key", { harbour_club: [issuer] }],
    ["a bare key", key],
    ["a Map", new Map([["harbour_club", [key]]])],
  ])("%s is refused", async ([, issuers]) => {
    expect(await codeOf(serve({ issuers }))).toBe("INVALID_ARGUMENT");
  });
});

describe("a bare word that is another issuer's field", async () => {
  const ledger = new MemoryLedger();
  const role = "text";
  const gov = await Issuer.create({ name: "gov", schema: { role }, ledger });
  const uni = await Issuer.create({ name: "uni", schema: { student: "flag", admin: role }, ledger });
  const link = { federation: "campus", subject: "guest", epoch: "1" };
  const guest = [
    await gov.issue({ role: "guest" }, { link }),
    await uni.issue({ student: true, admin: "guest" }, { link }),
  ];
  const [named, listed] = [{ gov: [gov.publicKey], uni: [uni.publicKey] }, [gov.publicKey, uni.publicKey]];
  const policy = "gov.role == admin and uni.student";

  test("is refused under names, at the start and in setIssuers", async () => {
    const { code, message } = await failure(serve({ issuers: named, policy }));
    expect([code, message]).toEqual(["POLICY_INVALID", expect.stringContaining("uni.admin")]);

    const earlier = await Issuer.create({ name: "uni", schema: { student: "flag" } });
    const server = await serve({ issuers: { ...named, uni: [earlier.publicKey] }, policy });
    expect(await codeOf(server.setIssuers(named))).toBe("POLICY_INVALID");
  });

  test("is refused when a policy function returns it, and either clear spelling works", async () => {
    const policies = { "/bare": policy, "/value": policy.replace("admin", '"admin"') };
    policies["/field"] = policy.replace("admin", "uni.admin");
    const server = await serve({ issuers: named, policy: ({ url }) => policies[url] });
    const options = { credentials: guest };
    expect(await codeOf(logIn(`${server.url}/bare`, options))).toBe("INTERNAL");
    await until(() => server.errors.length);
    expect(server.errors).toMatchObject([{ code: "POLICY_INVALID", routine: false }]);
    expect(await codeOf(logIn(`${server.url}/value`, options))).toBe("NOT_SATISFIED");
    expect(await greet(`${server.url}/field`, options)).toBe("hello");
  });

  test.for([policy, () => policy])("means the field in a list, with one warning (%#)", async (given) => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const server = await serve({ issuers: listed, policy: given });
    expect(await greet(server.url, { credentials: guest })).toBe("hello");
    await server.setIssuers(listed);
    expect(await greet(server.url, { credentials: guest })).toBe("hello");
    expect(warn.mock.calls).toEqual([[expect.stringContaining("uni.admin")]]);
  });
});
