// The fixtures, and what docs/formats/members.md says of them, worked out again with another library.

import { readFileSync } from "node:fs";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { ed25519 } from "@noble/curves/ed25519.js";
import { Credential, HolderSecret, Issuer, IssuerPublicKey, RevocationList } from "abke";
import { loadCurve } from "abke/hazmat";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { expectFailure, handshake } from "../login/support.js";
import { hash, tampered } from "./support.js";

const fixture = (name) => readFileSync(new URL(`../fixtures/members/${name}`, import.meta.url));
const CURVES = [
  { curve: "bls12-381", folder: "" },
  { curve: "bn254", folder: "bn254/" },
];
const SUITES = CURVES.flatMap((each) => ["elh", "ibe"].map((scheme) => ({ ...each, scheme })));
const bodyOf = (object) => Buffer.from(object.toBytes().subarray(9, -16));

beforeEach(() => void vi.spyOn(Date, "now").mockReturnValue(Date.parse("2026-01-01")));
afterEach(() => vi.restoreAllMocks());

async function open(Class, file) {
  const object = await Class.from(fixture(file));
  expect(object.toText()).toBe(String(fixture(file)));
  await expectFailure(Class.from(object.toBytes().with(4, 200)), "UNSUPPORTED_VERSION");
  return object;
}

test.each(SUITES)("the fixtures of $scheme on $curve still open, and still log in", async (suite) => {
  const { curve, folder, scheme } = suite;
  const issuer = await open(Issuer, `${folder}issuer-${scheme}.txt`);
  const key = await open(IssuerPublicKey, `${folder}public-key-${scheme}.txt`);
  const credential = await open(Credential, `${folder}credential-${scheme}.txt`);
  const delegate = await open(Credential, `${folder}delegate-${scheme}.txt`);
  const list = await open(RevocationList, `${folder}list-${scheme}.txt`);
  expect([key.id, list.keyId, list.ids]).toEqual([issuer.publicKey.id, key.id, [0, 4711, 2 ** 24 - 1]]);
  expect(key).toMatchObject({ curve, scheme, revocable: true, pseudonyms: scheme === "elh" });
  expect(delegate.revocationId).toBe(credential.revocationId);
  const { server } = await handshake({ issuers: [key], policy: "adult", lists: [list] }, { credentials: [delegate] });
  expect(server).toHaveProperty("secrets");
});

test.each(CURVES)("blind issuance on $curve still fits together, and binds the same ids", async ({ folder }) => {
  const file = (name) => fixture(folder + name);
  const calls = [];
  const ledger = {
    claim: async (id) => calls.push([id]) > 0,
    bind: async (id, value) => calls.push([id, value]) && value,
  };
  const issuer = await Issuer.from(file("issuer-elh.txt"), { ledger });
  expect((await Credential.readOffer(issuer.publicKey, file("offer.bin"))).subject).toBe("DE/1234567");
  expect(Buffer.from((await issuer.complete(file("request.bin"))).response)).toEqual(file("response.bin"));
  expect(calls).toEqual(JSON.parse(file("ledger.json")));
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

/** k times the point that `message` hashes to. @noble cannot hash to BN254, so abke's own arithmetic serves there. */
async function hashedTimes(curve, message, DST, k) {
  if (curve === "bls12-381")
    return bls12_381.G1.hashToCurve(message, { DST })
      .multiply(k % bls12_381.fields.Fr.ORDER)
      .toBytes();
  const group = await loadCurve(curve);
  return group.g1Mul(group.hashToG1(message, Buffer.from(DST)), k % group.order);
}

test.each(CURVES)("a pseudonym on $curve is the one that the format defines", async ({ curve, folder }) => {
  const secret = bodyOf(await open(HolderSecret, "holder-secret.txt"));
  const pseudonym = { issuer: "gov", site: "https://chat.example", topic: "poll 7" };
  const drawn = hash("abke v2 holder scalar", [secret, [curve === "bn254" ? 2 : 1], "gov"], 64);
  const scope = hash("abke v2 pseudonym scope", Object.values(pseudonym));
  const N = await hashedTimes(curve, scope, "abke v2 pseudonym base", BigInt(`0x${drawn.toString("hex")}`));

  const credential = await Credential.from(fixture(`${folder}credential-elh.txt`));
  const lists = [await RevocationList.from(fixture(`${folder}list-elh.txt`))];
  const terms = { issuers: [credential.issuer], policy: "adult", pseudonym, lists };
  const { server } = await handshake(terms, { credentials: [credential], pseudonyms: true });
  expect(server.secrets.pseudonym).toBe(hash("abke v2 pseudonym", [N]).toString("hex"));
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
