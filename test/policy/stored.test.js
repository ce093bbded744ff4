/** What the release stored from input that is now refused, or on a platform with another Unicode, still opens. */

import { readFileSync } from "node:fs";
import { Credential, Issuer, MemoryLedger, Policy } from "abke";
import { Authority, decrypt, inspect, SecretKey } from "abke/abe";
import { afterEach, expect, test, vi } from "vitest";
import { verdict } from "../login/support.js";
import { refusal } from "./support.js";

const stored = JSON.parse(readFileSync(new URL("../cases/stored.json", import.meta.url)));
const bytes = (base64) => new Uint8Array(Buffer.from(base64, "base64"));

/** These compose into one character from Unicode 16, and not before. */
const PAIR = "\u{16D67}\u{16D67}";

afterEach(() => vi.restoreAllMocks());

test.each(stored.files)("a file with $about opens, and nothing in it is normalised", async ({ key, file, policy }) => {
  const platform = vi.spyOn(String.prototype, "normalize");
  const opened = await decrypt(await SecretKey.from(bytes(key)), bytes(file));
  expect(new TextDecoder().decode(opened)).toBe("kept");
  expect((await inspect(bytes(file))).policy).toBe(policy);
  expect(platform).not.toHaveBeenCalled();
});

test("a credential from a platform before Unicode 16, with a run of marks past the limit, logs in", async () => {
  const [issuer, credential] = [
    await Issuer.from(bytes(stored.issuer)),
    await Credential.from(bytes(stored.credential)),
  ];
  expect(credential.values).toEqual({ [`n${PAIR}`]: PAIR, long: `x${"\u0316".repeat(600)}`, member: true });
  expect(await verdict([issuer], "member", [credential])).toBe(true);
});

test("a long run of marks is refused before the platform sees it", async () => {
  const authority = await Authority.create();
  const issuer = await Issuer.create({ name: "gov", schema: { a: "flag" }, ledger: new MemoryLedger() });
  const long = `x${"\u0301\u0316".repeat(257)}`;
  const platform = vi.spyOn(String.prototype, "normalize");
  for (const call of [
    () => authority.issue({ name: `a${"\u0301".repeat(4_300_000)}` }),
    () => authority.issue({ name: PAIR.repeat(257) }),
    () => Policy.parse(`name == "${long}"`),
    () => Issuer.create({ name: long, schema: { a: "flag" } }),
    () => issuer.issue({}, { link: { federation: "eu", subject: long, epoch: "1" } }),
  ]) {
    await refusal(call, "LIMIT_EXCEEDED");
  }
  expect(platform).not.toHaveBeenCalled();
});
