import { readFileSync } from "node:fs";
import {
  Authority,
  decrypt,
  decryptStream,
  encrypt,
  encryptStream,
  inspect,
  reencrypt,
  reencryptStream,
  rewrap,
  SecretKey,
  transform,
} from "abke/abe";
import { beforeAll, expect, test } from "vitest";
import { CHUNK, codeOf, collect, noise, outcome, same, streamOf } from "../support/streams.js";

const [BEGIN, END] = ["-----BEGIN ABKE CIPHERTEXT-----\n", "-----END ABKE CIPHERTEXT-----\n"];
const long = noise(2 * CHUNK + 5);
const read = (bytes) => new TextDecoder().decode(bytes);

let publicKey, nurse, text, longText;

beforeAll(async () => {
  const authority = await Authority.create();
  ({ publicKey } = authority);
  nurse = await authority.issue(["nurse"]);
  text = await encrypt(publicKey, "nurse", "a note", { armor: true });
  longText = await encrypt(publicKey, "nurse", long, { armor: true });
});

test.each([0, 1, 2, CHUNK, long.length])(
  "the armour of %i bytes is the file's base64, whole or streamed",
  async (n) => {
    const content = long.subarray(0, n);
    const streamed = streamOf(content, [1000]).pipeThrough(encryptStream(publicKey, "nurse", { armor: true }));
    for (const armour of [await encrypt(publicKey, "nurse", content, { armor: true }), read(await collect(streamed))]) {
      const file = Buffer.from(armour.slice(BEGIN.length, -END.length), "base64");
      expect(armour === BEGIN + file.toString("base64").replace(/.{1,64}/g, "$&\n") + END).toBe(true);
      expect(same(await decrypt(nurse, file), content)).toBe(true);
      expect(same(await decrypt(nurse, armour), content)).toBe(true);
    }
  },
);

test("every reader takes it, and every writer gives it only when asked", async () => {
  const { transformKey, retrievalKey } = await nurse.outsource();
  expect((await inspect(text)).policy).toBe("nurse");
  expect((await inspect(longText.slice(0, 1000))).policy).toBe("nurse");
  expect(read(await decrypt(retrievalKey, await transform(transformKey, text)))).toBe("a note");
  for (const change of [rewrap, reencrypt]) {
    expect(await change(nurse, text, "nurse or doctor")).toBeInstanceOf(Uint8Array);
    const changed = await change(nurse, longText, "nurse or doctor", { armor: true, aad: "" });
    expect(changed.startsWith(BEGIN)).toBe(true);
    expect(same(await decrypt(nurse, changed), long)).toBe(true);
  }
});

test("the fixture opens", async () => {
  const fixture = (name) => readFileSync(new URL(`../fixtures/text/${name}`, import.meta.url));
  const key = await SecretKey.from(fixture("nurse.key.txt"));
  expect(read(await decrypt(key, fixture("note.abe.txt"), { aad: "notes/7" }))).toBe("blood type: 0");
});

test("it opens however it was saved, in pieces of any size", async () => {
  const forms = [
    Buffer.from(`\uFEFF\r\n  ${text.replaceAll("\n", "\r\n")}\r\n`),
    Buffer.from(`\uFEFF${text}`, "utf16le"),
    Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
    Buffer.from(text.replaceAll("\n", "\\n")),
    Buffer.from(text.replaceAll("\n", "\u00a0")),
    Buffer.from(text.replaceAll("\n", "")),
  ];
  for (const form of forms) {
    for (const sizes of [[1], [7, 64], [form.length]]) {
      expect(read(await collect(streamOf(form, sizes).pipeThrough(decryptStream(nurse))))).toBe("a note");
    }
  }
});

test("damage is named, and no content comes out whole", async () => {
  const lines = longText.split("\n");
  const withLine = (line) => lines.with(1500, line).join("\n");
  const cases = [
    [longText.slice(0, -END.length), "MALFORMED", /cut short/],
    [longText.slice(0, -5), "MALFORMED", /Copy it whole/],
    [longText + text, "MALFORMED", /Copy it whole/],
    [`${longText}Kind regards`, "MALFORMED", /Copy it whole/],
    [`Dear Jo,\n${text}`, "MALFORMED", /Copy it whole/],
    [longText.replace("END ABKE CIPHERTEXT", "END ABKE SECRET KEY"), "MALFORMED", /Copy it whole/],
    [withLine(`> ${lines[1500]}`), "MALFORMED", /Copy it whole/],
    [withLine(`${lines[1500].slice(4)}AA==`), "MALFORMED", /Copy it whole/],
    [withLine(""), "INTEGRITY", /changed/],
    [withLine("A".repeat(64)), "INTEGRITY", /changed/],
    [nurse.toText(), "MALFORMED", /Expected Ciphertext, but got SecretKey/],
  ];
  for (const [index, [armour, code, message]] of cases.entries()) {
    const { bytes, error } = await outcome(streamOf(Buffer.from(armour), [4099]).pipeThrough(decryptStream(nurse)));
    expect(error, `case ${index}`).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(bytes.length).toBeLessThan(long.length);
    expect(same(bytes, long.subarray(0, bytes.length))).toBe(true);
  }
});

test("padding is refused in the middle, also where a piece ends with it", async () => {
  const file = Buffer.from(text.slice(BEGIN.length, -END.length), "base64");
  const inTwoParts = BEGIN + file.subarray(0, 100).toString("base64") + file.subarray(100).toString("base64") + END;
  const opening = collect(streamOf(Buffer.from(inTwoParts), [1]).pipeThrough(decryptStream(nurse)));
  expect(await codeOf(opening)).toBe("MALFORMED");
});

test("a failed stream writes no END line, and none at all if it fails at once", async () => {
  const through = (input, key) => outcome(streamOf(input).pipeThrough(reencryptStream(key, "nurse", { armor: true })));
  const cut = await through(Buffer.from(longText.slice(0, -200)), nurse);
  expect(cut.error.code).toBe("MALFORMED");
  expect(read(cut.bytes)).not.toContain("END");
  const refused = await through(Buffer.from(text), await Authority.create());
  expect([refused.error.code, refused.bytes.length]).toEqual(["WRONG_AUTHORITY", 0]);
});

test("armor must be a boolean, and readers do not take it", async () => {
  expect(await codeOf(encrypt(publicKey, "nurse", "x", { armor: "yes" }))).toBe("INVALID_ARGUMENT");
  expect(await codeOf(decrypt(nurse, text, { armor: true }))).toBe("INVALID_ARGUMENT");
});
