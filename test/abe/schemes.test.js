import { Authority, decrypt, encrypt, inspect, rewrap, transform } from "abke/abe";
import { describe, expect, test } from "vitest";
import { headerLength, MAX_HEADER_BYTES } from "../../dist/abe/header.js";
import { CLASSES, codeOf, fromBase64, readFixture, SUITES, text } from "./schemes-support.js";

describe.each(SUITES)("$scheme $placement on $curve", (suite) => {
  const { curve, scheme, placement, optimize } = suite;

  test("encrypts, refuses, delegates, rewraps and outsources", async () => {
    const schema = { nurse: "flag", on_duty: "flag", icu: "flag", clearance: { type: "uint", bits: 2 } };
    const authority = await Authority.create({ curve, scheme, optimize, schema });
    const key = await authority.issue({ nurse: true, icu: true, clearance: 2 });
    const policy = "2 of (nurse, on_duty, icu) and clearance >= 2";
    const sealed = await encrypt(authority.publicKey, policy, "record");
    expect(await inspect(sealed)).toMatchObject({ policy, scheme, curve, placement, authority: authority.id });
    expect(await authority.publicKey.cost(policy)).toEqual({ rows: 4, headerBytes: headerLength(sealed) });
    expect(text(await decrypt(key, sealed))).toBe("record");

    const delegate = await key.delegate(["nurse"]);
    expect(await codeOf(decrypt(delegate, sealed))).toBe("NOT_SATISFIED");
    const { transformKey, retrievalKey } = await delegate.outsource();
    const short = await transform(transformKey, await rewrap(authority, sealed, "nurse"));
    expect(headerLength(short)).toBe({ bn254: 285, "bls12-446": 429, bn446: 429 }[curve] ?? 381);
    expect(text(await decrypt(retrievalKey, short))).toBe("record");
  });

  test("opens its committed fixture", async () => {
    const { keys, ids, schema, values, files, plaintext, aad } = readFixture(suite);
    const loaded = {};
    for (const kind of Object.keys(CLASSES)) {
      const bytes = fromBase64(keys[kind]);
      loaded[kind] = await CLASSES[kind].from(bytes);
      expect(loaded[kind]).toMatchObject({ curve, scheme, placement });
      expect(loaded[kind].authority ?? loaded[kind].id).toBe(ids.authority);
      expect(loaded[kind].toBytes()).toEqual(bytes);
    }
    expect(loaded.TransformKey.id).toBe(ids.transformKey);
    expect(loaded.SecretKey.values).toEqual(values);
    expect(Object.keys(loaded.AuthorityPublicKey.schema)).toEqual(Object.keys(schema).sort());

    for (const file of files) {
      const [long, short] = [fromBase64(file.long), fromBase64(file.short)];
      expect(text(await decrypt(loaded.SecretKey, long, { aad }))).toBe(plaintext);
      expect(text(await decrypt(loaded.RetrievalKey, short, { aad }))).toBe(plaintext);
      expect(await transform(loaded.TransformKey, long)).toEqual(short);
      expect(await rewrap(loaded.Authority, long, file.policy)).toEqual(long);
    }
  });
});

test("every scheme takes every goal", async () => {
  const schemes = new Set(SUITES.map(({ scheme }) => scheme));
  const placements = {};
  for (const scheme of schemes) {
    placements[scheme] = "";
    for (const optimize of [undefined, "encrypt", "keygen", "decrypt", "keygen+encrypt", "encrypt+decrypt"]) {
      const { placement } = await Authority.create({ curve: "bn254", scheme, optimize, schema: { a: "flag" } });
      placements[scheme] += ` ${placement}`;
    }
  }
  const usual = " OE OE OK OE OE OE";
  expect(placements).toEqual({
    ...Object.fromEntries([...schemes].map((scheme) => [scheme, usual])),
    ac17: " OE OE OK OD OD OD",
    "wat11-iv-g2": " only".repeat(6),
  });
});

test("a key of any other suite is another authority's", async () => {
  const [own, ...others] = SUITES.map(readFixture);
  const keys = await Promise.all(
    ["SecretKey", "RetrievalKey"].map((kind) => CLASSES[kind].from(fromBase64(own.keys[kind]))),
  );
  for (const { files } of others) {
    expect(await codeOf(decrypt(keys[0], fromBase64(files[0].long)))).toBe("WRONG_AUTHORITY");
    expect(await codeOf(decrypt(keys[1], fromBase64(files[0].short)))).toBe("WRONG_AUTHORITY");
  }
});

test("any other value of a preamble's byte is damage, or a newer version", async () => {
  const { keys, files, aad } = readFixture(SUITES[0]);
  const key = await CLASSES.SecretKey.from(fromBase64(keys.SecretKey));
  const long = fromBase64(files[0].long);
  for (let offset = 0; offset < 13; offset++) {
    for (const byte of [...Array(24).keys(), 128, 255].filter((byte) => byte !== long[offset])) {
      const expected = ["MALFORMED", "INTEGRITY", ...(offset >= 4 && offset < 9 ? ["UNSUPPORTED_VERSION"] : [])];
      expect(expected, `${byte} at ${offset}`).toContain(await codeOf(decrypt(key, long.with(offset, byte), { aad })));
    }
  }
});

test("a header's length is checked against the limit before anything is read", () => {
  const { long, short } = readFixture(SUITES[0]).files[0];
  for (const [file, limit] of [
    [long, MAX_HEADER_BYTES],
    [short, 429],
  ]) {
    const prefix = Buffer.from(file, "base64").subarray(0, 13);
    prefix.writeUInt32BE(limit - 13, 9);
    expect(headerLength(prefix)).toBe(limit);
    prefix.writeUInt32BE(limit - 12, 9);
    expect(() => headerLength(prefix)).toThrow(expect.objectContaining({ code: "MALFORMED" }));
    expect(() => headerLength(prefix.subarray(0, 12))).toThrow(/cut short/);
  }
});
