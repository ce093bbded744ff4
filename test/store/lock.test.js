import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Authority, SecretKey } from "abke/abe";
import { lock, unlock } from "abke/store";
import { armor, Encrypter, generateIdentity, identityToRecipient } from "age-encryption";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { lockQuickly } from "../support/locked.js";
import { lacks } from "../support/requirements.js";
import { codeOf, flipped } from "../support/streams.js";

const PASSPHRASE = "correct horse battery stäple";

let authority, locked, quick;

beforeAll(async () => {
  authority = await Authority.create();
  locked = await lock(authority, PASSPHRASE);
  quick = await lockQuickly(authority.toText(), PASSPHRASE);
});

const textOf = async (form, passphrase = PASSPHRASE) => (await unlock(form, passphrase, Authority)).toText();
const edited = (change) => armor.encode(change(Buffer.from(armor.decode(quick))));
const withWorkFactor = (factor) =>
  edited((file) => Buffer.from(file.toString("latin1").replace(" 4\n", ` ${factor}\n`), "latin1"));

test("a locked key is an armoured age file at the work factor 18, and comes back whole", async () => {
  expect(Buffer.from(armor.decode(locked)).toString("latin1")).toMatch(/^age-encryption.org\/v1\n-> scrypt \S+ 18\n/);
  expect(await textOf(locked)).toBe(authority.toText());
});

test.skipIf(lacks("age"))("age itself opens it", async () => {
  const folder = mkdtempSync(join(tmpdir(), "abke-lock-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "locked"), locked);
  // age reads a passphrase only from a terminal, which `script` gives it.
  const child = spawn("script", ["-qec", "age -d -o opened locked", "/dev/null"], { cwd: folder });
  child.stdout.once("data", () => child.stdin.write(`${PASSPHRASE}\n`));
  expect((await once(child, "close"))[0]).toBe(0);
  expect(readFileSync(join(folder, "opened"), "utf8")).toBe(authority.toText());
});

test("the fixture opens", async () => {
  const read = (name) => readFileSync(new URL(`../fixtures/text/${name}`, import.meta.url));
  const key = await unlock(read("nurse.locked.txt"), PASSPHRASE, SecretKey);
  expect(key.toText()).toBe(String(read("nurse.key.txt")));
});

test("it opens however it was saved, and however the passphrase's accents were typed", async () => {
  const forms = [
    Buffer.from(quick),
    `\uFEFF\r\n${quick.replaceAll("\n", "\r\n")}`,
    Buffer.from(`\uFEFF${quick}`, "utf16le"),
    quick.replaceAll("\n", "\\n"),
    armor.decode(quick),
    await lockQuickly(authority.toBytes(), PASSPHRASE),
    await lockQuickly(authority.toText(), PASSPHRASE.normalize("NFD")),
  ];
  for (const form of forms) expect(await textOf(form)).toBe(authority.toText());
  expect(await textOf(quick, PASSPHRASE.normalize("NFD"))).toBe(authority.toText());
});

test("a reader of one's own gets the stored bytes, which are then wiped", async () => {
  let lent;
  const from = (bytes) => {
    lent = bytes;
    return bytes.slice();
  };
  expect(await unlock(quick, PASSPHRASE, { from })).toEqual(authority.toBytes());
  expect(lent.some(Boolean)).toBe(false);
});

test("each fault has its code, and a message that names it and quotes no secret", async () => {
  const toIdentity = new Encrypter();
  toIdentity.addRecipient(await identityToRecipient(await generateIdentity()));
  const cases = [
    [() => textOf(quick, "correct horse"), "INTEGRITY", /passphrase is wrong/],
    [() => textOf(edited((file) => flipped(file, -20))), "INTEGRITY", /changed or cut/],
    [() => textOf(edited((file) => file.subarray(0, -1))), "INTEGRITY", /changed or cut/],
    [() => textOf(edited((file) => file.subarray(0, 155))), "INTEGRITY", /changed or cut/],
    [() => textOf(edited((file) => file.subarray(0, 60))), "MALFORMED", /damaged/],
    [() => textOf(quick.slice(0, -30)), "MALFORMED", /Copy it whole/],
    [() => textOf(withWorkFactor(21)), "LIMIT_EXCEEDED", /work factor of 21/],
    [async () => textOf(await toIdentity.encrypt("x")), "MALFORMED", /not locked with a passphrase/],
    [() => textOf(authority.toText()), "MALFORMED", /not a locked key/],
    [() => textOf(""), "MALFORMED", /not a locked key/],
    [async () => textOf(await lockQuickly("a letter", PASSPHRASE)), "MALFORMED", /did not write/],
    [() => unlock(quick, PASSPHRASE, SecretKey), "MALFORMED", /Expected SecretKey, but got Authority/],
    [() => Authority.from(quick), "MALFORMED", /Unlock it first/],
  ];
  for (const [call, code, message] of cases) {
    const error = await call().catch((error) => error);
    expect(error, String(call)).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(error.stack).not.toContain("correct horse");
  }
});

test("bad arguments are refused", async () => {
  const calls = [
    lock(authority, ""),
    lock(authority, 1234),
    lock(authority, "\ud800"),
    lock(authority.toText(), PASSPHRASE),
    lock(authority, PASSPHRASE, { workFactor: 4 }),
    unlock(quick, PASSPHRASE),
    unlock(quick, undefined, Authority),
    unlock(null, PASSPHRASE, Authority),
  ];
  expect(await Promise.all(calls.map(codeOf))).toEqual(calls.map(() => "INVALID_ARGUMENT"));
});
