import { readFileSync } from "node:fs";
import { Credential, Issuer, IssuerPublicKey, MemoryLedger, ServerIdentity, ServerKey } from "abke";
import { afterEach, describe, expect, test, vi } from "vitest";
import { expectFailure, handshake, SUITES, verdict } from "../login/support.js";

// These files were written by the first release. Never write them again: see test/fixtures/login/README.md.
const fixture = (name) => readFileSync(new URL(`../fixtures/login/${name}`, import.meta.url));

afterEach(() => vi.restoreAllMocks());

async function expectStored(Class, file) {
  const text = fixture(file).toString();
  const object = await Class.from(text);
  const bytes = object.toBytes();
  expect(object.toText()).toBe(text);
  expect((await Class.from(Buffer.from(`\ufeff\r\n${text.replaceAll("\n", "\r\n")}`))).toBytes()).toEqual(bytes);
  await expectFailure(Class.from(bytes.with(4, 200)), "UNSUPPORTED_VERSION");
  await expectFailure(Class.from(bytes.with(20, bytes[20] ^ 1)), "MALFORMED", "checksum");
  await expectFailure(Class.from(bytes.subarray(0, -1)), "MALFORMED");
  await expectFailure(Class.from(bytes.with(7, 16)), "MALFORMED");
  return object;
}

describe.each(SUITES)("fixtures of $scheme on $curve", ({ curve, scheme }) => {
  const name = (kind, extension = "txt") => `${kind}-${scheme}-${curve}.${extension}`;
  const policy = "born <= 2000-01-01 and country == DE and roles has audit";

  test("still open, and still log in", async () => {
    const issuer = await expectStored(Issuer, name("issuer"));
    const key = await expectStored(IssuerPublicKey, name("public-key"));
    const credential = await expectStored(Credential, name("credential"));
    const delegate = await expectStored(Credential, name("delegate"));
    expect([key.name, key.curve, key.scheme, key.id]).toEqual(["gov", curve, scheme, issuer.publicKey.id]);
    expect(credential.values).toEqual({ born: "1990-04-01", country: "DE", roles: ["audit"] });
    expect([credential.linked, delegate.linked, delegate.fields]).toEqual([true, false, ["country"]]);

    expect(await verdict([key], policy, [credential])).toBe(true);
    expect(await verdict([key], "country == DE", [delegate])).toBe(true);
    expect(await verdict([key], policy, [await issuer.issue(credential.values)])).toBe(true);
    await expectFailure(Credential.from(issuer.toText()), "MALFORMED", "Expected Credential, but got Issuer");
  });

  test.runIf(scheme === "elh")("of blind issuance still fit together", async () => {
    const [offer, request, response] = ["offer", "request", "response"].map((kind) => fixture(name(kind, "bin")));
    const claim = vi.fn(async () => true);
    const issuer = await Issuer.from(fixture(name("issuer")), { ledger: { claim } });
    vi.spyOn(Date, "now").mockReturnValue(Date.parse("2026-01-01"));
    expect((await Credential.request(issuer.publicKey, offer)).expires).toBe("2199-12-31");
    expect(Buffer.from(await issuer.respond(request))).toEqual(response);
    expect(claim.mock.calls.flat()).toEqual(JSON.parse(fixture(name("claims", "json"))));
    const fresh = await Issuer.from(issuer.toBytes(), { ledger: new MemoryLedger() });
    await expectFailure(fresh.respond(request.with(4, 200)), "UNSUPPORTED_VERSION");
  });
});

test("the fixtures of a server's identity still open, and still sign", async () => {
  const identity = await expectStored(ServerIdentity, "server-identity.txt");
  const serverKey = await expectStored(ServerKey, "server-key.txt");
  const credential = await Credential.from(fixture("delegate-elh-bls12-381.txt"));
  const terms = { issuers: [credential.issuer], policy: "true", identity };
  expect((await handshake(terms, { credentials: [credential], serverKey })).server).toHaveProperty("secrets");
});
