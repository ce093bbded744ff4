// The committed fixture of format version 2 opens, and is what docs/formats/encryption.md says.

import { readFileSync } from "node:fs";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { transform } from "abke/abe";
import { expect, test } from "vitest";
import { codeOf, split } from "../support/streams.js";
import {
  integer,
  join,
  macOver,
  opens,
  partsOfFile,
  partsOfKey,
  prefixed,
  REVISIONS_FIXTURE,
  reader,
  u32,
  xof,
} from "./revisions-support.js";
import { CLASSES, encodeTarget, fromBase64 } from "./schemes-support.js";

const { G1, G2, fields, pairing } = bls12_381;
const { Fp12, Fr } = fields;

const fixture = JSON.parse(readFileSync(REVISIONS_FIXTURE, "utf8"));
const files = fixture.files.map(({ fileKey, long, short }) => [fileKey, long, short].map(fromBase64));
const load = async (forms) =>
  Object.fromEntries(
    await Promise.all(
      Object.entries(forms).map(async ([kind, form]) => [kind, await CLASSES[kind].from(fromBase64(form))]),
    ),
  );
const keys = await load(fixture.keys);

const draw = (stream) => Fr.create(integer(stream.xof(64)));
const { preamble, body, terms, signature } = partsOfKey(keys.AuthorityPublicKey);
const suite = preamble.subarray(6);
const digest = xof("abke v1 authority", suite, body).xof(32);
const secrets = reader(keys.Authority.toBytes(), 9 + 4 + body.length + 4 + terms.length + signature.length);
const [alpha, b] = [integer(secrets.raw(32)), integer(secrets.raw(32))];
const inGt = (exponent) => encodeTarget(Fp12.pow(pairing(G1.Point.BASE, G2.Point.BASE), Fr.create(exponent)));

test("its keys read back, and open its files", async () => {
  expect(keys.AuthorityPublicKey).toMatchObject({
    id: fixture.id,
    revision: 2,
    require: "until >= today",
    schema: fixture.schema,
  });
  expect(keys.SecretKey.values).toEqual(fixture.values);
  for (const [, long, short] of files) {
    expect([await opens(keys.SecretKey, long), await opens(keys.Authority, long)]).toEqual([true, true]);
    expect(await transform(keys.TransformKey, long)).toEqual(short);
    expect(await opens(keys.RetrievalKey, short)).toBe(true);
  }
  expect(await opens((await load(fixture.partner)).SecretKey, files[1][1])).toBe(true);
});

test("its narrowed key opens what it should", async () => {
  const { SecretKey, TransformKey, RetrievalKey } = await load(fixture.narrowed);
  expect([SecretKey.values, SecretKey.withheld]).toEqual([{ nurse: true, wards: ["icu"] }, { wards: ["er"] }]);
  expect(await Promise.all(files.map(([, long]) => opens(SecretKey, long)))).toEqual([true, true, false, false]);
  expect(await opens(RetrievalKey, await transform(TransformKey, files[1][1]))).toBe(true);
  expect(await codeOf(transform(TransformKey, files[2][1]))).toBe("NOT_SATISFIED");
});

test("the page gives the amendment's terms and signature", () => {
  const written = reader(terms);
  expect([written.number(), written.bytes().readUInt32BE()]).toEqual([2, 9]);
  expect(written.rest()).toEqual(join(Buffer.of(1), prefixed("until >= today")));
  const [c, response] = [signature.subarray(0, 32), signature.subarray(32)].map(integer);
  const challenge = xof(
    "abke v2 amendment challenge",
    inGt(alpha),
    inGt(response - c * alpha),
    join(suite, digest, terms),
  );
  expect(draw(challenge)).toBe(c);
});

test("the page gives each header's context and MAC", () => {
  for (const [fileKey, long, short] of files) {
    const { stanzas, mac } = partsOfFile(long);
    expect(macOver(split(long)[0].subarray(0, -32), fileKey)).toEqual(mac);
    const roster = join(
      u32(stanzas.length),
      stanzas.map((each) => join(each.suite, each.id, prefixed(each.policy))),
    );
    const ctx = xof("abke v2 header context", suite, digest, stanzas[0].policy, stanzas[0].additions, roster).xof(32);
    expect(short.subarray(29, 61)).toEqual(ctx);
  }
});

test("the page gives a whole stanza that reads an added field", () => {
  const [fileKey, long, short] = files[0];
  const [{ additions, wrapping }] = partsOfFile(long).stanzas;
  expect(additions).toEqual(join(u32(1), prefixed("legal"), Buffer.of(0, 0)));

  const ctx = short.subarray(29, 61);
  const [s, coin] = ["s", "coins"].map((name) => draw(xof(`abke v1 header ${name}`, ctx, fileKey)));
  const isTrue = (name, ...more) => join(Buffer.of(0), prefixed(name), prefixed(Buffer.of(1)), ...more);
  const row = (attribute) =>
    G1.Point.BASE.multiply(Fr.mul(s, b)).add(
      G1.hashToCurve(attribute, { DST: "abke v1 attribute point" }).multiply(coin),
    );
  const rows = [isTrue("legal", prefixed(Buffer.of(0))), isTrue("nurse")].map(row);
  const points = [G1.Point.BASE.multiply(s), ...rows, G2.Point.BASE.multiply(coin)].map((point) => point.toBytes());
  const c = xof("abke v1 header mask", ctx, inGt(alpha * s))
    .xof(32)
    .map((pad, index) => pad ^ fileKey[index]);
  expect(wrapping).toEqual(join(points, c));
});
