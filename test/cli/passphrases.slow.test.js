import { existsSync } from "node:fs";
import { Authority, encrypt } from "abke/abe";
import { beforeAll, expect, test } from "vitest";
import { lockQuickly } from "../support/locked.js";
import { hasTerminal, workspace } from "./support.js";

const { abke, fails, run, start, write, read, path } = workspace();
const json = async (line) => JSON.parse((await abke(`${line} --json`)).stdout);
const opened = async (line) => (await abke(`decrypt ${line}`)).stdout;

let authority;

beforeAll(async () => {
  authority = await Authority.create();
  write("jo.key", (await authority.issue(["nurse"])).toText());
  write("note.abe", await encrypt(authority.publicKey, "nurse", "a note"));
});

test("every command opens a locked key, from a passphrase file as people save it", async () => {
  write("jo.locked", await lockQuickly(String(read("jo.key")), "open sésame"));
  write("wrong.txt", "open barley\n");
  for (const saved of ["open sésame", "\uFEFFopen sésame \r\n\r\n", Buffer.from("\uFEFFopen sésame\r\n", "utf16le")]) {
    write("pass.txt", saved);
    expect(await opened("-k jo.locked --passphrase-file wrong.txt --passphrase-file pass.txt note.abe")).toBe("a note");
  }
  await fails("decrypt -k jo.locked --passphrase-file wrong.txt note.abe", 4, /jo.locked: The passphrase is wrong/);
  await fails("decrypt -k jo.locked --passphrase-file jo.key note.abe", 2, /on one line/);
  await fails("decrypt -k jo.locked note.abe", 2, /no terminal.*--passphrase-file/);
  expect(await json("inspect jo.locked")).toEqual({ kind: "Locked", locked: true });
  expect(await json("inspect --passphrase-file pass.txt jo.locked")).toMatchObject({ kind: "SecretKey", locked: true });
  expect((await abke("unlock --passphrase-file pass.txt jo.locked")).stdout).toBe(String(read("jo.key")));

  await fails("delegate -k jo.locked --passphrase-file pass.txt --lock -o never nurse", 2, /--new-passphrase-file/);
  expect((await abke("delegate -k jo.key --passphrase-file pass.txt -o plain.key nurse")).stderr).toMatch(/no effect/);
  await fails("lock --passphrase-file pass.txt note.abe", 2, /Only a key/);
  expect(existsSync(path("never"))).toBe(false);
});

test("a master key is made locked, and stays locked when it is amended", async () => {
  write("master.txt", "five or more random words\n");
  await abke("authority create -o safe --passphrase-file master.txt");
  expect(String(read("safe.key"))).toMatch(/^-----BEGIN AGE ENCRYPTED FILE/);
  write("safe.key", await lockQuickly(authority.toText(), "five or more random words"));
  await abke("authority amend -k safe.key -o safe -f --passphrase-file master.txt --require cleared");
  expect(String(read("safe.key"))).toMatch(/^-----BEGIN AGE ENCRYPTED FILE/);
  expect(await json("inspect --passphrase-file master.txt safe.key")).toMatchObject({ kind: "Authority", revision: 1 });
});

test.skipIf(!hasTerminal)("a terminal asks for passphrases, and shows none", async () => {
  write("typed.key", await lockQuickly(String(read("jo.key")), "old words"));
  async function change(again) {
    const { child, printed, done } = start("lock -o typed.key -f typed.key", { terminal: true });
    for (const [question, answer] of [
      [/Passphrase for typed.key: /, "old words"],
      [/New passphrase: /, "new words"],
      [/again: /, again],
    ]) {
      await printed(question);
      child.stdin.write(`${answer}\r`);
    }
    return done;
  }
  expect(await change("new wards")).toMatchObject({ status: 2, stdout: expect.stringMatching(/differ/) });
  expect(await change("new words")).toMatchObject({ status: 0, stdout: expect.not.stringMatching(/words/) });
  write("new.txt", "new words");
  expect((await run("unlock --passphrase-file new.txt typed.key")).stdout).toBe(String(read("jo.key")));
});
