import { Authority, decrypt, decryptStream, encryptStream, inspect, reencrypt, rewrap, transform } from "abke/abe";
import { describe, expect, test } from "vitest";
import { openHeader } from "../../dist/abe/header.js";
import { codeOf, collect, flipped, split, streamOf } from "../support/streams.js";
import { fileOf, join, macOver, opens, partsOfFile, prefixed, refusal, seal, text } from "./revisions-support.js";

const [clinic, lab, stranger] = [
  await Authority.create(),
  await Authority.create({ optimize: "keygen" }),
  await Authority.create(),
];
const [nurse, porter, analyst, outsider] = await Promise.all([
  clinic.issue(["nurse"]),
  clinic.issue(["porter"]),
  lab.issue(["analyst"]),
  stranger.issue(["nurse", "analyst"]),
]);
const also = [{ publicKey: lab.publicKey, policy: "analyst" }];
const sealed = await seal(clinic, "nurse or doctor", { also });
const parts = partsOfFile(sealed);

describe("a file with several recipients", () => {
  test("opens for each under its own policy", async () => {
    for (const key of [nurse, analyst, clinic, lab]) expect(await opens(key, sealed)).toBe(true);
    expect(await opens(await lab.issue(["nurse"]), sealed)).toBe(false);
    expect(await codeOf(decrypt(outsider, sealed))).toBe("WRONG_AUTHORITY");

    const { transformKey, retrievalKey } = await analyst.outsource();
    expect(await opens(retrievalKey, await transform(transformKey, sealed))).toBe(true);
    const streamed = streamOf(Buffer.from("the record")).pipeThrough(
      encryptStream(clinic.publicKey, "nurse", { also }),
    );
    expect(text(await collect(streamed.pipeThrough(decryptStream([outsider, analyst]))))).toBe("the record");
  });

  test("lists them", async () => {
    const common = { scheme: "ac17-lu", curve: "bls12-381" };
    const recipients = [
      { ...common, policy: "nurse or doctor", authority: clinic.id, placement: "OE" },
      { ...common, policy: "analyst", authority: lab.id, placement: "OK" },
    ];
    expect(await inspect(sealed)).toEqual({ ...recipients[0], recipients });
  });

  test("may mix curves", async () => {
    const partner = await Authority.create({ curve: "bn254" });
    const mixed = await seal(partner, "analyst", { also: [{ publicKey: clinic.publicKey, policy: "nurse" }] });
    expect((await inspect(mixed)).recipients.map(({ curve }) => curve)).toEqual(["bn254", "bls12-381"]);
    const [own, foreign] = [await nurse.outsource(), await (await partner.issue(["analyst"])).outsource()];
    for (const key of [nurse, partner]) expect(await opens(key, mixed)).toBe(true);
    expect(await opens([foreign.retrievalKey, own.retrievalKey], await transform(own.transformKey, mixed))).toBe(true);
  });

  test("takes each one's required clause", async () => {
    const { publicKey } = await lab.amend({ require: "vetted" });
    const guarded = await seal(clinic, "nurse", { also: [{ publicKey, policy: "analyst" }] });
    expect([await opens(nurse, guarded), await opens(analyst, guarded)]).toEqual([true, false]);
  });

  test("may have sixteen, and no more", async () => {
    const others = await Promise.all(Array.from({ length: 16 }, () => Authority.create()));
    const all = others.map(({ publicKey }) => ({ publicKey, policy: "a" }));
    expect(await opens(others[15], await seal(clinic, "nurse", { also: all.slice(1) }))).toBe(true);
    expect(await codeOf(seal(clinic, "nurse", { also: all }))).toBe("LIMIT_EXCEEDED");
  });

  test("is bounded in its rows, all together", async () => {
    const policy = Array(5001).fill("a").join(" or ");
    expect(await refusal(seal(clinic, policy, { also: [{ ...also[0], policy }] }))).toMatch(
      /^LIMIT_EXCEEDED: .*all recipients/,
    );
  });

  test.for([
    ["no list", also[0], /^INVALID_ARGUMENT: also must be a list/],
    ["a bare key", [lab.publicKey], /^INVALID_ARGUMENT: Each item/],
    ["an authority", [lab], /^INVALID_ARGUMENT/],
    ["a secret", [{ publicKey: lab, policy: "a" }], /^INVALID_ARGUMENT: Expected an AuthorityPublicKey/],
    ["no policy", [{ publicKey: lab.publicKey }], /^INVALID_ARGUMENT/],
    ["a bad policy", [{ ...also[0], policy: "a and" }], /^POLICY_SYNTAX: In also\[0\]/],
    ["the same authority", [{ publicKey: clinic.publicKey, policy: "a" }], /^INVALID_ARGUMENT: Two recipients/],
  ])("refuses %s as also", async ([, given, expected]) => {
    expect(await refusal(seal(clinic, "nurse", { also: given }))).toMatch(expected);
  });
});

describe("someone who can write to storage", () => {
  const [own, other] = parts.stanzas;
  const verdict = (stanzas, key = nurse) => codeOf(decrypt(key, fileOf({ ...parts, stanzas })));

  test("cannot drop, reorder, repeat or change a stanza", async () => {
    expect(await verdict([own, other])).toBe("no error");
    expect(await verdict([own])).toBe("INTEGRITY");
    expect(await verdict([other, own])).toBe("INTEGRITY");
    expect(await verdict([own, { ...other, policy: "auditor" }])).toBe("INTEGRITY");
    expect(await verdict([own, { ...other, wrapping: flipped(other.wrapping, -1) }])).toBe("INTEGRITY");
    expect(await verdict([own, { ...other, wrapping: flipped(other.wrapping, -1) }], clinic)).toBe("INTEGRITY");
    expect(await verdict([own, own])).toBe("MALFORMED");
    expect(await verdict([])).toBe("MALFORMED");
    expect(await codeOf(decrypt(nurse, fileOf({ ...parts, mac: flipped(parts.mac, 0) })))).toBe("INTEGRITY");
  });

  test("cannot make a stanza a header by itself, even for a reader who sees no MAC", async () => {
    const alone = join(
      "abke",
      Buffer.of(1, 21),
      own.suite,
      prefixed(join(own.id, prefixed(own.policy), own.wrapping)),
      parts.payload,
    );
    expect(await codeOf(decrypt(nurse, alone))).toBe("INTEGRITY");
    const { transformKey, retrievalKey } = await nurse.outsource();
    for (const file of [alone, fileOf({ ...parts, stanzas: [own] })]) {
      expect(await codeOf(decrypt(retrievalKey, await transform(transformKey, file)))).toBe("INTEGRITY");
    }
  });

  test("gets a coded error for a change anywhere in the header", async () => {
    const codes = new Set();
    const { length } = split(sealed)[0];
    for (let at = 0; at < length; at += at < 80 ? 1 : 13) codes.add(await codeOf(decrypt(nurse, flipped(sealed, at))));
    const expected = ["MALFORMED", "INTEGRITY", "UNSUPPORTED_VERSION", "WRONG_AUTHORITY", "NOT_SATISFIED"];
    expect([...codes].filter((code) => !expected.includes(code))).toEqual([]);
  });
});

test("a writer cannot give two recipients different file keys", async () => {
  const twin = partsOfFile(await seal(clinic, "nurse or doctor", { also }));
  // Each stanza is sound. The payload stands for one that GCM accepts under both keys.
  const twoFaced = { stanzas: [parts.stanzas[0], twin.stanzas[1]], payload: twin.payload };
  const covered = split(fileOf({ ...twoFaced, mac: parts.mac }))[0].subarray(0, -32);
  const mac = macOver(covered, await openHeader(nurse, split(sealed)[0]));
  expect(await opens(nurse, fileOf({ ...twoFaced, mac, payload: parts.payload }))).toBe(true);
  expect(await refusal(decrypt(analyst, fileOf({ ...twoFaced, mac })))).toMatch(/^INTEGRITY: The file's header/);
});

describe("a list of keys", () => {
  test("opens with whichever fits, and otherwise says what the nearest lacks", async () => {
    expect(await opens([outsider, porter, analyst], sealed)).toBe(true);
    await expect(decrypt([outsider, porter], sealed)).rejects.toMatchObject({ missing: ["nurse", "doctor"] });
    expect(await codeOf(decrypt([outsider], sealed))).toBe("WRONG_AUTHORITY");
  });

  test("may hold retrieval keys for a short header", async () => {
    const [mine, twin, foreign] = await Promise.all([nurse, nurse, outsider].map((key) => key.outsource()));
    const short = await transform(mine.transformKey, sealed);
    expect(await opens([nurse, foreign.retrievalKey, twin.retrievalKey, mine.retrievalKey], short)).toBe(true);
    expect(await codeOf(decrypt([foreign.retrievalKey, twin.retrievalKey], short))).toBe("INTEGRITY");
    expect(await refusal(decrypt(mine.retrievalKey, sealed))).toMatch(/^MALFORMED: .*needs the proxy option/);
  });

  test("is refused if it is empty, or has a stray item after one that fits", async () => {
    for (const keys of [[], [nurse, undefined], [nurse, nurse.toText()], [nurse, clinic.publicKey], [[nurse]]]) {
      expect(await codeOf(decrypt(keys, sealed))).toBe("INVALID_ARGUMENT");
    }
  });
});

describe.for([rewrap, reencrypt])("%o", (change) => {
  test("needs to be told what becomes of the other recipients", async () => {
    expect(await refusal(change(nurse, sealed, "porter"))).toMatch(/^INVALID_ARGUMENT: The file has 2 recipients/);
    const kept = await change(nurse, sealed, "porter", { also });
    expect([await opens(porter, kept), await opens(analyst, kept), await opens(nurse, kept)]).toEqual([
      true,
      true,
      false,
    ]);
    const dropped = await change([outsider, analyst], sealed, "auditor", { also: [] });
    expect((await inspect(dropped)).recipients).toMatchObject([{ authority: lab.id, policy: "auditor" }]);
  });

  test("moves a file to another authority", async () => {
    const moved = await change(nurse, await seal(clinic, "nurse"), "analyst", { to: lab.publicKey });
    expect(await opens(analyst, moved)).toBe(true);
    expect(await codeOf(decrypt(clinic, moved))).toBe("WRONG_AUTHORITY");
    for (const to of [lab, null, lab.publicKey.toText()]) {
      expect(await refusal(change(nurse, moved, "a", { to }))).toMatch(/^INVALID_ARGUMENT: .*`to`/);
    }
  });
});
