import { inspect as show } from "node:util";
import { Authority, decrypt, encrypt, rewrap, SecretKey, transform } from "abke/abe";
import { beforeAll, describe, expect, test } from "vitest";
import { CLASSES, codeOf, text } from "./schemes-support.js";

const KINDS = Object.keys(CLASSES);

const schema = {
  nurse: "flag",
  banned: "flag",
  clearance: { type: "uint", bits: 4 },
  ward: { type: "enum", values: ["icu", "er"], optional: true },
  roles: { type: "set", values: ["admin", "audit"] },
};

let authority;
let key;
let stored;

beforeAll(async () => {
  authority = await Authority.create({ schema });
  key = await authority.issue({ nurse: true, clearance: 4 });
  const { transformKey, retrievalKey } = await key.outsource();
  const objects = [authority, authority.publicKey, key, transformKey, retrievalKey];
  stored = Object.fromEntries(KINDS.map((kind, index) => [kind, objects[index]]));
});

const refusal = (code, cause) => ({ name: "AbkeError", code, message: expect.stringMatching(cause) });
const outcome = async (holder, policy) => codeOf(decrypt(holder, await encrypt(holder.publicKey, policy, "record")));

describe("Authority.create", () => {
  test("defaults to ac17-lu on BLS12-381 with no schema, and is new each time", async () => {
    const [first, second] = [await Authority.create(), await Authority.create({})];
    expect(first).toMatchObject({ scheme: "ac17-lu", curve: "bls12-381", placement: "OE", schema: undefined });
    expect(first.id).toMatch(/^[0-9a-f]{32}$/);
    expect(first.id).not.toBe(second.id);
  });

  test.each([
    [null, /must be a plain object/],
    ["ac17", /must be a plain object/],
    [{ optimise: "keygen" }, /no option "optimise"/],
    [{ curve: "p256" }, /curve must be/],
    [{ scheme: "elh" }, /scheme must be one of "ac17-lu"/],
    [{ scheme: null }, /scheme must be/],
    [{ optimize: "size" }, /optimize must be/],
    [{ schema: null }, /schema/i],
    [{ schema: "flag" }, /schema/i],
    [{ schema: { age: "number" } }, /age/],
    [{ schema: { home: "location" } }, /home/],
    [{ scheme: "ac17" }, /ac17 lists every attribute.*needs a schema/],
    [{ scheme: "wat11-i", schema: { email: "text" } }, /email.*small-universe/],
  ])("refuses %j", async (options, cause) => {
    await expect(Authority.create(options)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", cause));
  });
});

describe("issue", () => {
  test("describes the key, and the description cannot be changed", () => {
    expect(key).toMatchObject({
      authority: authority.id,
      values: { nurse: true, banned: false, clearance: 4, roles: [] },
    });
    expect(key.publicKey.toBytes()).toEqual(authority.publicKey.toBytes());
    expect(() => key.values.roles.push("admin")).toThrow(TypeError);
    expect(() => Object.assign(authority.schema.clearance, { bits: 8 })).toThrow(TypeError);
  });

  test("takes a list of flags, and reads it before it returns", async () => {
    const flags = ["nurse", "on_duty"];
    const issuing = (await Authority.create()).issue(flags);
    flags.push("doctor");
    const holder = await issuing;
    expect(holder.values).toEqual({ nurse: true, on_duty: true });
    expect(await outcome(holder, "nurse and on_duty")).toBeUndefined();
    expect(await outcome(holder, "doctor")).toBe("NOT_SATISFIED");
  });

  test("gives a different key for the same values", async () => {
    expect((await authority.issue(key.values)).toBytes()).not.toEqual(key.toBytes());
  });

  test.each([
    [undefined, /object of attribute values/],
    ["nurse", /object of attribute values/],
    [new Map(), /plain data/],
    [{ nruse: true, clearance: 1 }, /nruse/],
    [{ clearance: 16 }, /clearance/],
    [{ clearance: 1, nurse: "yes" }, /nurse/],
    [["nurse"], /clearance/],
  ])("refuses %j", async (values, cause) => {
    await expect(authority.issue(values)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", cause));
  });
});

describe("delegate", () => {
  test("makes dropped fields absent, also after storage", async () => {
    const delegate = await SecretKey.from((await key.delegate(["nurse", "roles"])).toText());
    expect(delegate.values).toEqual({ nurse: true, roles: [] });
    expect(await outcome(delegate, "nurse and not roles has admin")).toBeUndefined();
    expect(await outcome(delegate, "banned or not banned or clearance >= 0")).toBe("NOT_SATISFIED");
    expect(await outcome(await delegate.delegate(["nurse", "nurse"]), "nurse")).toBeUndefined();
    await expect(delegate.delegate(["banned"])).rejects.toMatchObject(refusal("INVALID_ARGUMENT", /banned/));
  });

  test.each([
    [undefined, /list of field names/],
    ["nurse", /list of field names/],
    [[1], /list of field names/],
    [["nruse"], /nruse/],
    [["ward"], /ward/],
  ])("refuses %j", async (fields, cause) => {
    await expect(key.delegate(fields)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", cause));
  });
});

test.each([
  ["issue", (options) => authority.issue({ clearance: 1 }, options)],
  ["delegate", (options) => key.delegate(["nurse"], options)],
  ["outsource", (options) => key.outsource(options)],
  ["cost", (options) => key.publicKey.cost("nurse", options)],
])("%s refuses an option", async (name, call) => {
  const cause = new RegExp(`${name} has no option "expires"`);
  await expect(call({ expires: "2030-01-01" })).rejects.toMatchObject(refusal("INVALID_ARGUMENT", cause));
  expect(await codeOf(call({}))).toBeUndefined();
});

describe.each(KINDS)("a stored %s", (kind) => {
  test("reads back from bytes and from mistreated text", async () => {
    const [bytes, armour] = [stored[kind].toBytes(), stored[kind].toText()];
    const mailed = `\uFEFF\r\n${armour.replaceAll("\n", "\r\n")}\r\n`;
    for (const form of [
      bytes,
      Buffer.from(bytes),
      armour,
      mailed,
      Buffer.from(mailed),
      Buffer.from(mailed, "utf16le"),
    ]) {
      const loaded = await CLASSES[kind].from(form);
      expect(loaded).toBeInstanceOf(CLASSES[kind]);
      expect({ ...loaded }).toEqual({ ...stored[kind] });
      expect(loaded.toBytes()).toEqual(bytes);
    }
  });

  test("is refused when damaged, newer or of another kind", async () => {
    const bytes = stored[kind].toBytes();
    await expect(CLASSES[kind].from(bytes.with(40, bytes[40] ^ 1))).rejects.toMatchObject(
      refusal("MALFORMED", /checksum/),
    );
    for (const damaged of [bytes.subarray(0, -1), bytes.subarray(0, 9), bytes.with(7, 1), new Uint8Array(), "hello"]) {
      expect(await codeOf(CLASSES[kind].from(damaged))).toBe("MALFORMED");
    }
    expect(await codeOf(CLASSES[kind].from(bytes.with(4, 3)))).toBe("UNSUPPORTED_VERSION");
    expect(await codeOf(CLASSES[kind].from(undefined))).toBe("INVALID_ARGUMENT");
    for (const other of KINDS.filter((other) => other !== kind)) {
      const both = new RegExp(`${other}.*${kind}`);
      await expect(CLASSES[other].from(bytes)).rejects.toMatchObject(refusal("MALFORMED", both));
    }
  });

  test("refuses options, but not the index that map adds", async () => {
    const forms = [stored[kind].toBytes(), stored[kind].toText()];
    const loading = CLASSES[kind].from(forms[0], { trusted: true });
    await expect(loading).rejects.toMatchObject(refusal("INVALID_ARGUMENT", /no option "trusted"/));
    expect((await Promise.all(forms.map(CLASSES[kind].from))).map(String)).toEqual([`[${kind}]`, `[${kind}]`]);
  });

  test("shows no bytes", () => {
    const object = stored[kind];
    expect([String(object), show(object), JSON.stringify(object)]).toEqual([`[${kind}]`, `[${kind}]`, `"[${kind}]"`]);
    expect(show(object, { customInspect: false, showHidden: true, depth: 9 })).not.toMatch(/Uint8Array|Buffer/);
  });
});

describe("a key in the wrong role", () => {
  test("is refused, and named", async () => {
    const sealed = await encrypt(authority.publicKey, "nurse", "record");
    const calls = [
      [() => encrypt(authority, "nurse", ""), /AuthorityPublicKey/],
      [() => encrypt(authority.publicKey.toText(), "nurse", ""), /AuthorityPublicKey/],
      [() => encrypt(authority.publicKey, undefined, ""), /policy/],
      [() => authority.publicKey.cost(7), /policy/],
      [() => decrypt(stored.TransformKey, sealed), /SecretKey/],
      [() => decrypt(authority.publicKey, sealed), /SecretKey/],
      [() => rewrap(stored.RetrievalKey, sealed, "nurse"), /SecretKey/],
      [() => transform(key, sealed), /TransformKey/],
    ];
    for (const [call, cause] of calls) await expect(call()).rejects.toMatchObject(refusal("INVALID_ARGUMENT", cause));
  });

  test("a retrieval key opens only its own transform key's answers", async () => {
    const short = await transform(stored.TransformKey, await encrypt(authority.publicKey, "nurse", "record"));
    const other = await key.outsource();
    expect(other.transformKey.id).not.toBe(stored.TransformKey.id);
    expect(await codeOf(decrypt(other.retrievalKey, short))).toBe("INTEGRITY");
    expect(text(await decrypt(stored.RetrievalKey, short))).toBe("record");
  });
});

test("calls that interleave on one key do not disturb each other", async () => {
  const fresh = await Authority.create({ scheme: "wat11-iv-g2", curve: "bn254" });
  const holder = await fresh.issue({ n: 7 });
  const roundTrip = async (bound) =>
    text(await decrypt(holder, await encrypt(fresh.publicKey, `n <= ${bound}`, bound)));
  const bounds = ["7", "8", "9", "10"];
  expect(await Promise.all(bounds.map(roundTrip))).toEqual(bounds);
});
