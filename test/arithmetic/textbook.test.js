import { createHash } from "node:crypto";
import { blake3 } from "@noble/hashes/blake3.js";
import { Issuer } from "abke";
import { Authority, AuthorityPublicKey, decrypt, encrypt, SecretKey, TransformKey, transform } from "abke/abe";
import { loadCurve } from "abke/hazmat";
import { beforeAll, describe, expect, test } from "vitest";
import { headerLength } from "../../dist/abe/header.js";
import { readersThatAccept } from "./readers.js";
import { PARAMETERS, textbookCurve } from "./textbook.js";

const coded = (code, text = "") => expect.objectContaining({ code, message: expect.stringContaining(text) });
const textbooks = Object.fromEntries(Object.keys(PARAMETERS).map((name) => [name, textbookCurve(name)]));

describe.each(Object.entries(textbooks))("%s agrees with a textbook implementation", (name, textbook) => {
  let curve;
  beforeAll(async () => {
    curve = await loadCurve(name);
  });
  const { r, G1, G2, Fp12 } = textbook;
  const seeded = (index) => BigInt(`0x${createHash("sha512").update(`scalar ${index}`).digest("hex")}`) % r;

  test("the order", () => expect(curve.order).toBe(r));

  describe.each(["G1", "G2"])("%s", (group) => {
    const G = textbook[group];
    const g = group.toLowerCase();

    test("the generator and multiples", () => {
      expect(curve[g]).toEqual(G.encode(G.generator));
      const scalars = [0n, 1n, -1n, 2n ** 256n, seeded(0), 5n];
      const points = [1n, 2n, 3n, -1n, 4n, 0n].map((factor) => G.times(G.generator, factor));
      const products = points.map((point, index) => G.times(point, scalars[index]));
      expect(curve[`${g}MulMany`](points.map(G.encode), scalars)).toEqual(products.map(G.encode));
      expect(curve[`${g}Combine`](points.map(G.encode), scalars)).toEqual(G.encode(G.sum(products)));
    });

    test("hashing", () => {
      const DST = Buffer.from("abke test");
      const messages = Array.from({ length: group === "G1" ? 9 : 3 }, (_, index) => Buffer.from("m".repeat(index)));
      const expected = messages.map((message) => G.encode(G.clear(G.hash(message, DST))));
      expect(curve[`hashTo${group}Many`](messages, DST)).toEqual(expected);
    });
  });

  test("the pairing, and a power of it", () => {
    const [p, q] = [G1.times(G1.generator, 7n), G2.times(G2.generator, 11n)];
    const expected = textbook.pairing(p, q);
    const actual = curve.pairing(G1.encode(p), G2.encode(q));
    expect(actual).toEqual(textbook.encodeTarget(expected));
    expect(curve.gtPow(actual, seeded(1))).toEqual(textbook.encodeTarget(Fp12.pow(expected, seeded(1))));
  });

  test("a point of the twist outside G2 is refused", () => {
    const stray = G2.encode(G2.hash(Buffer.of(), Buffer.from("stray")));
    expect(() => curve.g2Mul(stray, 1n)).toThrow(coded("MALFORMED", "outside the group"));
    expect(() => curve.pairing(curve.g1, stray)).toThrow(coded("MALFORMED", "outside the group"));
  });

  test("an issuer is told that logins need another curve", async () => {
    const created = Issuer.create({ name: "gov", schema: { adult: "flag" }, curve: name });
    await expect(created).rejects.toEqual(coded("INVALID_ARGUMENT", "only for encryption"));
  });
});

describe("on BLS12-446, a point with a part of order 2, 3 or 6 is MALFORMED", async () => {
  const curve = await loadCurve("bls12-446");
  const { Fp, G1 } = textbooks["bls12-446"];
  const cubeRoot = Fp.div(Fp.sub(Fp.sqrt(Fp.neg(3n)), 1n), 2n);
  const ofOrderTwo = [1n, cubeRoot, Fp.sqr(cubeRoot)].map((root) => [Fp.neg(root), 0n]);
  const ofOrderThree = [1n, Fp.neg(1n)].map((y) => [0n, y]);
  const ofOrderSix = ofOrderTwo.flatMap((even) => ofOrderThree.map((odd) => G1.add(even, odd)));
  const small = [...ofOrderTwo, ...ofOrderThree, ...ofOrderSix];
  const strays = [...small, ...small.map((point) => G1.add(point, G1.generator))].map(G1.encode);
  const outside = coded("MALFORMED", "outside the group");

  const authority = await Authority.create({ curve: "bls12-446", schema: { a: "flag" } });
  const key = await authority.issue({ a: true });
  const { transformKey } = await key.outsource();

  /** Gives copies of `bytes` with their last point of G1 replaced. */
  function withPoint(bytes) {
    const isInG1 = (at) => {
      try {
        return curve.g1Sum([bytes.subarray(at, at + curve.g1.length)]).some((byte) => byte & 0x80);
      } catch {
        return false;
      }
    };
    const at = bytes.findLastIndex((_, index) => isInG1(index));
    expect(at).toBeGreaterThan(0);
    return (point) => Uint8Array.of(...bytes.subarray(0, at), ...point, ...bytes.subarray(at + point.length));
  }

  function withChecksum(stored) {
    const parts = [Buffer.from("abke v1 checksum"), stored.subarray(0, -16)];
    const prefixed = parts.flatMap((part) => [0, 0, part.length >> 8, part.length & 255, ...part]);
    return Uint8Array.of(...parts[1], ...blake3(Uint8Array.from(prefixed), { dkLen: 16 }));
  }

  test("there are eleven such points", () => {
    expect(new Set(small.map(String)).size).toBe(11);
    for (const point of small) expect(G1.times(point, 6n)).toBeUndefined();
  });

  test("in every part of hazmat, alone and in a batch", () => {
    for (const stray of strays) expect(() => curve.g1Mul(stray, 1n)).toThrow(outside);
    expect(readersThatAccept(curve, "G1", strays)).toEqual([]);
    expect(readersThatAccept(curve, "G1", [curve.g1])).toEqual(
      expect.arrayContaining(["fromBytes", "sign", "elh.unlink, byte 6", "ibe.project, byte 6"]),
    );
  });

  test("in a header, for a key, an authority and a proxy", async () => {
    const sealed = await encrypt(authority.publicKey, "a", "record");
    const forge = withPoint(sealed.subarray(0, headerLength(sealed)));
    for (const stray of strays) {
      const forged = Uint8Array.of(...forge(stray), ...sealed.subarray(headerLength(sealed)));
      await expect(decrypt(key, forged)).rejects.toEqual(coded("MALFORMED"));
      await expect(decrypt(authority, forged)).rejects.toEqual(coded("MALFORMED"));
      await expect(transform(transformKey, forged)).rejects.toEqual(coded("MALFORMED"));
    }
    const inTheGroup = Uint8Array.of(...forge(curve.g1), ...sealed.subarray(headerLength(sealed)));
    await expect(decrypt(key, inTheGroup)).rejects.toEqual(coded("INTEGRITY"));
  });

  test("in each point of a header whose rows are weighted and summed", async () => {
    const open = await Authority.create({ curve: "bls12-446" });
    const held = await open.issue(["a", "b"]);
    const sealed = await encrypt(open.publicKey, "2 of (a, b, c)", "record");
    // C′ and the three rows lie before the one point of G2 and the masked key.
    const end = headerLength(sealed) - 32 - curve.g2.length;
    for (const fromEnd of [1, 2, 3, 4]) {
      const forged = (point) => {
        const copy = sealed.slice();
        copy.set(point, end - fromEnd * point.length);
        return copy;
      };
      await expect(decrypt(held, forged(curve.g1))).rejects.toEqual(coded("INTEGRITY"));
      for (const stray of strays) await expect(decrypt(held, forged(stray))).rejects.toEqual(coded("MALFORMED"));
    }
  });

  test.each([
    ["an authority", Authority, authority],
    ["a public key", AuthorityPublicKey, authority.publicKey],
    ["a secret key", SecretKey, key],
    ["a transform key", TransformKey, transformKey],
  ])("in %s", async (_, Class, stored) => {
    const bytes = stored.toBytes();
    expect(withChecksum(bytes)).toEqual(bytes);
    const forge = withPoint(bytes);
    for (const stray of strays) {
      await expect(Class.from(withChecksum(forge(stray)))).rejects.toEqual(coded("MALFORMED", "point"));
    }
  });
});
