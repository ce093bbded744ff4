// A second implementation of docs/formats/encryption.md, on @noble/curves, held against the committed fixtures.

import { bls12_381 } from "@noble/curves/bls12-381.js";
import { decrypt, RetrievalKey } from "abke/abe";
import { expect, test } from "vitest";
import { draw, flag, integer, join, prefixed, stream, times } from "../formats/notation.js";
import { codeOf, encodeTarget, fromBase64, readFixture, SUITES } from "./schemes-support.js";

const { G1, G2, fields, pairing } = bls12_381;
const { Fp, Fp12, Fr } = fields;

/** The groups of C′, C₁ and C₂. */
const GROUPS = {
  "ac17-lu OE": [G1, G1, G2],
  "ac17-lu OK": [G2, G1, G2],
  "ac17 OE": [G1, G1, G1],
  "ac17 OK": [G2, G2, G2],
  "ac17 OD": [G1, G1, G2],
  "wat11-i OE": [G1, G1, G1],
  "wat11-i OK": [G2, G2, G2],
  "wat11-iv OE": [G1, G1, G2],
  "wat11-iv OK": [G2, G1, G2],
  "wat11-iv-g2 only": [G1, G2, G1],
  "rw13 OE": [G1, G1, G1],
  "rw13 OK": [G2, G2, G2],
};

/** The tree of each fixture's first policy. */
const TREE = { all: ["a", { any: ["b", { needed: 3, of: ["c", "a", "e", "d"] }] }, { any: ["d", "a"] }] };

const xof = (domain, ...parts) => stream(`abke v1 ${domain}`, ...parts);
const hash = (...input) => xof(...input).xof(32);

function share(node, value, coins) {
  if (typeof node === "string") return [{ attribute: flag(node, true), share: value }];
  const children = node.all ?? node.any ?? node.of;
  const drawn = Array.from({ length: (node.all?.length ?? node.needed ?? 1) - 1 }, () => draw(coins));
  const binomial = (x, i) => (i ? (binomial(x, i - 1n) * (x - i + 1n)) / i : 1n);
  const polynomial = (x) => drawn.reduce((sum, d, index) => sum + d * binomial(x, BigInt(index + 1)), value);
  const parts = node.all
    ? [...drawn, drawn.reduce((rest, part) => rest - part, value)]
    : children.map((_, index) => polynomial(BigInt(index + 1)));
  return children.flatMap((child, index) => share(child, parts[index], coins));
}

function components({ scheme, placement, schema }, [b, ...others], s, rows, coins) {
  const [first, second, third] = GROUPS[`${scheme} ${placement}`];
  const at = (group, scalar) => times(group.Point.BASE, scalar);
  if (scheme === "rw13") {
    const [b0, b1, bPrime] = others;
    const sj = rows.map(() => draw(coins));
    const c1 = rows.map(({ share }, j) => share * b + sj[j] * bPrime);
    const c2 = rows.map(({ attribute }, j) => sj[j] * (draw(xof("attribute scalar", attribute)) * b1 + b0));
    return [s, ...c1, ...c2, ...sj].map((scalar) => at(first, scalar));
  }
  const universe = Object.keys(schema).flatMap((name) => [flag(name, false), flag(name, true)]);
  universe.sort(Buffer.compare);
  const base = (attribute) =>
    others.length
      ? at(second, others[universe.findIndex((listed) => listed.equals(attribute))])
      : second.hashToCurve(attribute, { DST: "abke v1 attribute point" });
  const earlier = (j) => rows.slice(0, j).filter(({ attribute }) => attribute.equals(rows[j].attribute)).length;
  const tau = rows.map((_, j) => (scheme.startsWith("ac17") ? earlier(j) : j));
  const sl = Array.from({ length: Math.max(...tau) + 1 }, () => draw(coins));
  const c1 = rows.map(({ attribute, share }, j) => at(second, share * b).add(times(base(attribute), sl[tau[j]])));
  return [at(first, s), ...c1, ...sl.map((coin) => at(third, coin))];
}

const suites = SUITES.filter(({ curve }) => curve === "bls12-381");

test.each(suites)("the page gives the headers of $scheme $placement", (suite) => {
  const fixture = readFixture(suite);
  const stored = Buffer.from(fixture.keys.Authority, "base64");
  const bodyEnd = 13 + stored.readUInt32BE(9);
  const [suiteBytes, secrets] = [stored.subarray(6, 9), stored.subarray(bodyEnd, -16)];
  const [alpha, ...exponents] = secrets
    .toString("hex")
    .match(/.{64}/g)
    .map((hex) => BigInt(`0x${hex}`));
  const digest = hash("authority", suiteBytes, stored.subarray(13, bodyEnd));
  const framed = (kind, ...fields) =>
    join("abke", Buffer.of(1, kind), suiteBytes, prefixed(join(digest.subarray(0, 16), ...fields)));

  const { policy, fileKey, long, short } = fixture.files[0];
  const m = fromBase64(fileKey);
  const ctx = hash("header context", suiteBytes, digest, policy);
  const s = draw(xof("header s", ctx, m));
  const coins = xof("header coins", ctx, m);
  const points = components(fixture, exponents, s, share(TREE, s, coins), coins).map((point) => point.toBytes());
  const blinding = pairing(times(G1.Point.BASE, alpha * s), G2.Point.BASE);
  const c = hash("header mask", ctx, encodeTarget(blinding)).map((pad, index) => pad ^ m[index]);
  const z = integer(fromBase64(fixture.keys.RetrievalKey).subarray(41, 73));
  const t = encodeTarget(Fp12.pow(blinding, Fr.inv(z)));

  for (const [file, header] of [
    [long, framed(21, prefixed(policy), points, c)],
    [short, framed(22, ctx, c, t)],
  ]) {
    expect(Buffer.from(file, "base64").toString("hex", 0, header.length)).toBe(header.toString("hex"));
  }
  expect(join(hash("transform key", fromBase64(fixture.keys.TransformKey))).toString("hex")).toBe(
    fixture.ids.transformKey,
  );
});

test("a proxy's answer with a part of order 4513 is refused before z touches it", async () => {
  const { keys, files, aad } = readFixture(suites[0]);
  const p = Fp.ORDER;
  const anything = Fp12.fromBigTwelve(Array.from({ length: 12 }, (_, index) => BigInt(index + 1)));
  const small = Fp12.pow(anything, (p ** 12n - 1n) / 4513n);
  expect(Fp12.eql(small, Fp12.ONE)).toBe(false);
  expect((p ** 4n - p ** 2n + 1n) % 4513n).toBe(0n);

  const key = await RetrievalKey.from(fromBase64(keys.RetrievalKey));
  const inGroup = pairing(G1.Point.BASE, G2.Point.BASE);
  const outcomes = [];
  for (const element of [small, Fp12.mul(small, inGroup), inGroup]) {
    const answer = fromBase64(files[0].short);
    answer.set(encodeTarget(element), 93);
    outcomes.push(await codeOf(decrypt(key, answer, { aad })));
  }
  expect(outcomes).toEqual(["MALFORMED", "MALFORMED", "INTEGRITY"]);
});
