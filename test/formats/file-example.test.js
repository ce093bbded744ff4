// The file of docs/formats/examples.md, worked out from the format pages alone, and then given to abke.

import { createCipheriv, createHash, hkdfSync } from "node:crypto";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { Authority, decrypt, rewrap, SecretKey } from "abke/abe";
import { expect, test } from "vitest";
import { encodeTarget, text } from "../abe/schemes-support.js";
import * as notation from "./notation.js";
import { asShown, readExample } from "./page.js";

const { bigEndian, compressed, draw, flag, H, join, preamble, prefixed, stored, stream, times, trueFlags, xor } =
  notation;
const { G1, G2, fields, pairing } = bls12_381;
const { Fp12, Fr } = fields;
const [g, h] = [G1.Point.BASE, G2.Point.BASE];

const SUITE = Buffer.of(1, 16, 1);
const { given, bytes, shown } = readExample("A file");
const [policy, aad, content, m] = [given("policy"), given("aad"), given("content"), bytes("m")];
const [alpha, b, r] = ["α", "b", "r"].map((name) => BigInt(given(name)));
const names = policy.split(" and ");

const A = pairing(times(g, alpha), h);
const publicBody = join(Buffer.of(0), encodeTarget(A), compressed(times(g, b), times(h, b)));
const digest = H("abke v1 authority", SUITE, publicBody);
const authority = stored(16, SUITE, prefixed(publicBody), bigEndian(alpha, 32), bigEndian(b, 32));

const attributes = names.map((name) => flag(name, true));
const base = (attribute) => G1.hashToCurve(attribute, { DST: "abke v1 attribute point" });
const [K, Kprime] = [times(h, alpha - r * b), times(h, r)];
const Katt = attributes.toSorted(Buffer.compare).map((attribute) => times(base(attribute), r));
const key = stored(18, SUITE, prefixed(publicBody), trueFlags(names), compressed(K, Kprime, Katt));

const ctx = H("abke v1 header context", SUITE, digest, policy);
const s = draw(stream("abke v1 header s", ctx, m));
const coins = stream("abke v1 header coins", ctx, m);
const [u1, s0] = [draw(coins), draw(coins)];
const shares = [u1, Fr.sub(s, u1)];
const C1 = attributes.map((attribute, j) => times(g, shares[j] * b).add(times(base(attribute), s0)));
const [Cprime, C2] = [times(g, s), times(h, s0)];
const As = encodeTarget(Fp12.pow(A, s));
const c = xor(m, H("abke v1 header mask", ctx, As));
const rest = join(digest.subarray(0, 16), prefixed(policy), compressed(Cprime, C1, C2), c);
const header = join(preamble(21, SUITE), prefixed(rest));

const info = join("abke v1 payload", createHash("sha256").update(aad).digest());
const payloadKey = Buffer.from(hkdfSync("sha256", m, bytes("nonce"), info, 32));
const cipher = createCipheriv("aes-256-gcm", payloadKey, bigEndian(1, 12));
const chunk = join(cipher.update(content), cipher.final(), cipher.getAuthTag());
const file = join(header, bytes("nonce"), chunk);

test("each value on the page follows from its inputs", () => {
  const computed = {
    A: encodeTarget(A),
    "[b] in G1": times(g, b),
    "[b] in G2": times(h, b),
    digest,
    "stored Authority": authority,
    values: trueFlags(names),
    ...Object.fromEntries(names.map((name, j) => [name, attributes[j]])),
    ...Object.fromEntries(names.map((name, j) => [`B_${name}`, base(attributes[j])])),
    K,
    "K′": Kprime,
    ...Object.fromEntries(names.map((name, j) => [`K_${name}`, times(base(attributes[j]), r)])),
    "stored SecretKey": key,
    ctx,
    s,
    "λ₀": shares[0],
    "λ₁": shares[1],
    "s₀": s0,
    "C′": Cprime,
    "C₁₀": C1[0],
    "C₁₁": C1[1],
    "C₂₀": C2,
    "A^s": As,
    c,
    "start of header": header.subarray(0, 33 + policy.length),
    "payload key": payloadKey,
    "chunk 0": chunk,
    file,
  };
  expect(shown).toEqual(asShown(computed));
});

test("the three pairings of the page give A^s back", () => {
  const sum = (points) => points.reduce((total, point) => total.add(point));
  const product = Fp12.div(Fp12.mul(pairing(Cprime, K), pairing(sum(C1), Kprime)), pairing(sum(Katt), C2));
  expect(encodeTarget(product)).toEqual(As);
});

test("abke loads the keys, opens the file with each, and writes the same header", async () => {
  const keys = [await Authority.from(authority), await SecretKey.from(key)];
  expect(keys[0].id).toBe(digest.toString("hex", 0, 16));
  for (const each of keys) expect(text(await decrypt(each, file, { aad }))).toBe(content);
  expect(Buffer.from(await rewrap(keys[1], file, policy, { aad }))).toEqual(file);
});

test("the example's suite is the default, and a flag that is left out is stored only under a schema", async () => {
  const [open, typed] = [await Authority.create(), await Authority.create({ schema: { a: "flag", b: "flag" } })];
  expect(Buffer.from(open.toBytes().subarray(6, 9))).toEqual(SUITE);
  const valuesOf = async (owner, values) => {
    const form = Buffer.from((await owner.issue(values)).toBytes());
    return form.subarray(13 + form.readUInt32BE(9)).toString("hex");
  };
  const [aTrue, bFalse] = ["00000001610001", "00000001620000"];
  expect(await valuesOf(open, { a: true })).toMatch(RegExp(`^00000001${aTrue}`));
  expect(await valuesOf(open, { a: true, b: false })).toMatch(RegExp(`^00000002${aTrue}${bFalse}`));
  expect(await valuesOf(typed, { a: true })).toMatch(RegExp(`^00000002${aTrue}${bFalse}`));
});
