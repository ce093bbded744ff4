import { Authority } from "abke/abe";
import { expect, test } from "vitest";

const authority = await Authority.create();

test.each(["toText", "toBytes", "toString", "toJSON"])("%s refuses an option", (method) => {
  expect(() => authority[method]({ passphrase: "secret" })).toThrow(
    expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringContaining('no option "passphrase"') }),
  );
});

test("JSON.stringify and list.map may pass what they pass", async () => {
  expect(JSON.stringify({ authority, list: [authority] })).toBe('{"authority":"[Authority]","list":["[Authority]"]}');
  const copies = await Promise.all([authority.toText(), authority.toBytes()].map(Authority.from));
  expect(copies.map(({ id }) => id)).toEqual([authority.id, authority.id]);
});

test("bytes that were read as a string get advice", async () => {
  await expect(Authority.from(String(Buffer.from(authority.toBytes())))).rejects.toMatchObject({
    code: "MALFORMED",
    message: expect.stringContaining("as text"),
  });
});

test("a form past the limit is refused by its length", async () => {
  // Neither takes real memory until it is read.
  const length = 480 * 2 ** 20 + 1;
  for (const form of [new Uint8Array(length), "a".repeat(length)]) {
    await expect(Authority.from(form)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  }
});

test("the text form is padded base64, and text that lacks a character is damaged", async () => {
  const text = authority.toText();
  expect(text.split("\n").slice(1, -2).join("")).toBe(Buffer.from(authority.toBytes()).toString("base64"));
  const refusal = await Authority.from(text.replace("YWJr", "YWJ")).catch((error) => error);
  expect([refusal.code, refusal.message, refusal.cause]).toEqual([
    "MALFORMED",
    expect.stringContaining("its text is damaged"),
    undefined,
  ]);
});
