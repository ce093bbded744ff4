// The fixtures, and what docs/formats/members.md says of them, worked out again with another library.

import { readFileSync } from "node:fs";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { ed25519 } from "@noble/curves/ed25519.js";
import { Credential, HolderSecret, Issuer, IssuerPublicKey, RevocationList } from "abke";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { expectFailure, handshake } from "../login/support.js";
import { hash, tampered } from "./support.js";

const fixture = (name) => readFileSync(new URL(`../fixtures/members/${name}`, import.meta.url));
const bodyOf = (object) => Buffer.from(object.toBytes().subarray(9, -16));

beforeEach(() => void vi.spyOn(Date, "now").mockReturnValue(Date.parse("2026-01-01")));
afterEach(() => vi.restoreAllMocks());

async function open(Class, file) {
  const object = await Class.from(fixture(file));
  expect(object.toText()).toBe(String(fixture(file)));
  await expectFailure(Class.from(object.toBytes().with(4, 200)), "UNSUPPORTED_VERSION");
  return object;
}

test.each(["elh", "ibe"])("the fixtures of %s still open, and still log in", async (scheme) => {
  const issuer = await open(Issuer, `issuer-${scheme}.txt`);
  const key = await open(IssuerPublicKey, `public-key-${scheme}.txt`);
  const credential = await open(Credential, `credential-${scheme}.txt`);
  const delegate = await open(Credential, `delegate-${scheme}.txt`);
  const list = await open(RevocationList, `list-${scheme}.txt`);
  expect([key.id, list.keyId, list.ids]).toEqual([issuer.publicKey.id, key.id, [0, 4711, 2 ** 24 - 1]]);
  expect(delegate.revocationId).toBe(credential.revocationId);
  const { server } = await handshake({ issuers: [key], policy: "adult", lists: [list] }, { credentials: [delegate] });
  expect(server).toHaveProperty("secrets");
});

test("the fixtures of blind issuance still fit together, and bind the same ids", async () => {
  const calls = [];
  const ledger = {
    claim: async (id) => calls.push([id]) > 0,
    bind: async (id, value) => calls.push([id, value]) && value,
  };
  const issuer = await Issuer.from(fixture("issuer-elh.txt"), { ledger });
  expect((await Credential.readOffer(issuer.publicKey, fixture("offer.bin"))).subject).toBe("DE/1234567");
  expect(Buffer.from((await issuer.complete(fixture("request.bin"))).response)).toEqual(fixture("response.bin"));
  expect(calls).toEqual(JSON.parse(fixture("ledger.json")));
  expect(calls[2][0]).toBe(hash("abke v2 subject binding", ["gov", "DE/1234567"]).toString("hex"));
});

test("a key whose flags fit neither its version nor its scheme is refused", async () => {
  for (const [scheme, flags] of [
    ["elh", [0, 0]],
    ["ibe", [1, 1]],
  ]) {
    const issuer = await Issuer.from(fixture(`issuer-${scheme}.txt`));
    const listKey = ed25519.getPublicKey(hash("abke v2 list key", [bodyOf(issuer).subarray(-32)]));
    const changed = tampered(issuer.publicKey, (bytes) => bytes.set(flags, bytes.indexOf(listKey) - 2));
    await expectFailure(IssuerPublicKey.from(changed), "MALFORMED", "flags");
  }
});

test("a pseudonym is the one that the format defines", async () => {
  const secret = bodyOf(await open(HolderSecret, "holder-secret.txt"));
  const pseudonym = { issuer: "gov", site: "https://chat.example", topic: "poll 7" };
  const drawn = hash("abke v2 holder scalar", [secret, [1], "gov"], 64);
  const k = BigInt(`0x${drawn.toString("hex")}`) % bls12_381.fields.Fr.ORDER;
  const base = bls12_381.G1.hashToCurve(hash("abke v2 pseudonym scope", Object.values(pseudonym)), {
    DST: "abke v2 pseudonym base",
  });

  const credential = await Credential.from(fixture("credential-elh.txt"));
  const lists = [await RevocationList.from(fixture("list-elh.txt"))];
  const terms = { issuers: [credential.issuer], policy: "adult", pseudonym, lists };
  const { server } = await handshake(terms, { credentials: [credential], pseudonyms: true });
  expect(server.secrets.pseudonym).toBe(hash("abke v2 pseudonym", [base.multiply(k).toBytes()]).toString("hex"));
});

test("a list is coded and signed as the format says", async () => {
  const body = bodyOf(await RevocationList.from(fixture("list-elh.txt")));
  const low = (id) => (id % 2 ** 22).toString(2).padStart(22, "0");
  const code = Buffer.from(
    `1${low(0)}1${low(4711)}0001${low(2 ** 24 - 1)}`.match(/.{8}/g).map((bits) => Number.parseInt(bits, 2)),
  );
  expect(body.subarray(56, -64)).toEqual(code);

  const seed = bodyOf(await Issuer.from(fixture("issuer-elh.txt"))).subarray(-32);
  const ids = hash("abke v2 revoked ids", [[0, 0, 0, 0, 0, 0, 0, 3], code]);
  const signed = hash("abke v2 revocation list", [
    body.subarray(0, 32),
    body.subarray(32, 40),
    body.subarray(40, 48),
    ids,
  ]);
  expect(Buffer.from(ed25519.sign(signed, hash("abke v2 list key", [seed])))).toEqual(body.subarray(-64));
});
