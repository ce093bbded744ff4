// What the command line does where it believes that it is on Windows. The disk is still this machine's.

import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { isSameFile, statOf } from "../../dist/cli/io/in-use.js";
import { refuseUnusableName } from "../../dist/cli/io/windows.js";
import { lockQuickly } from "../support/locked.js";
import { hasTerminal, workspace } from "./support.js";

const { abke, fails, run, start, write, read, list, path } = workspace();

/** Makes a child process believe it too. */
const ON_WINDOWS = { before: "export NODE_OPTIONS=--require=./windows.cjs" };

beforeAll(async () => {
  write("windows.cjs", 'Object.defineProperty(process, "platform", { value: "win32" });');
  await abke("authority create -o ward");
  await abke("encrypt -r ward.pub -p nurse -o note.abe", { input: "a note" });
});
beforeEach(() => void vi.spyOn(process, "platform", "get").mockReturnValue("win32"));
afterEach(() => vi.restoreAllMocks());

test("-o NUL throws the output away, and a name that Windows could not open again is refused", async () => {
  const before = list();
  await abke("decrypt -k ward.key -o NUL note.abe");
  for (const name of ["con", "./nul", "Aux.txt", "COM1", "note:hidden", "note.", '"note "']) {
    await fails(`decrypt -k ward.key -o ${name} note.abe`, 1, /Windows does not allow that name/);
  }
  expect(list()).toEqual(before);
  await abke("decrypt -k ward.key -o console.txt note.abe");
});

test("such a name is refused for a folder too, wherever it stands in the path", async () => {
  mkdirSync(path("sealed"));
  write("sealed/a.abe", read("note.abe"));
  const before = list();
  for (const line of ["decrypt -k ward.key sealed", "decrypt -k ward.key --dry-run sealed", "wallet"]) {
    for (const name of ["NUL", "con/", "aux/out", "out./a"]) {
      await fails(`${line} -o ${name}`, 1, /Windows does not allow that name/);
    }
  }
  await fails("issuer issue -k gov.key --ledger NUL -o a.cred values.json", 1, /Windows does not allow that name/);
  expect(list()).toEqual(before);
  await abke("decrypt -k ward.key -o ./sealed/../opened/. sealed");
  expect(String(read("opened/a"))).toBe("a note");
});

test("a drive, a share and a parent folder are not taken for such names", () => {
  for (const root of ["C:\\", "C:", "\\\\?\\C:\\", "\\\\host\\share\\", "..\\", ".\\"]) {
    expect(() => refuseUnusableName(`${root}records\\a.abe`)).not.toThrow();
    expect(() => refuseUnusableName(`${root}nul\\a.abe`)).toThrow("does not allow");
  }
});

test("two results whose names differ only in case are refused, even with --force", async () => {
  mkdirSync(path("cased"));
  for (const name of ["Notes", "notes"]) write(`cased/${name}`, name);
  const line = "encrypt -r ward.pub -p nurse --force -o cased-out cased";
  await fails(line, 2, /Notes and notes would both become/);
  vi.spyOn(process, "platform", "get").mockReturnValue("linux");
  await abke(line);
});

test("a link in the place of the journal is refused", async () => {
  mkdirSync(path("mixed"));
  write("mixed/good.abe", read("note.abe"));
  write("mixed/bad.abe", "not encrypted");
  const line = "decrypt -k ward.key --force -o mixed-out mixed";
  expect((await run(line)).status).toBe(4);
  const journal = path(`mixed-out/${(await readdir(path("mixed-out"))).find((name) => name.endsWith(".journal"))}`);
  rmSync(journal);
  symlinkSync(path("ward.pub"), journal);
  await fails(line, 1, /journal: it is a link/);
});

test("files are told apart by every bit of their numbers, and known again where a device is given as 0", () => {
  expect(statOf(path("ward.key")).ino).toBeTypeOf("bigint");
  const file = { dev: 7n, ino: 2n ** 60n };
  const others = [{ dev: 0n }, { dev: 8n }, { ino: file.ino + 1n }];
  expect(others.map((change) => isSameFile(file, { ...file, ...change }))).toEqual([true, false, false]);
});

test("closing the console removes the draft, and ends the command in a way that Windows has", async () => {
  const before = list();
  const { child, done } = start("decrypt -k ward.key -o unfinished", ON_WINDOWS);
  await vi.waitUntil(() => list().length > before.length, 60_000);
  child.kill("SIGHUP");
  expect([(await done).status, list()]).toEqual(["SIGTERM", before]);
});

test.skipIf(!hasTerminal)("a passphrase is asked for on standard input, which can still be read after it", async () => {
  write("ward.locked", await lockQuickly(String(read("ward.key")), "some words"));
  const line = "authority issue -k ward.locked -o typed.key";
  const { child, printed, done } = start(line, { ...ON_WINDOWS, terminal: true });
  await printed(/Passphrase for ward.locked: /);
  child.stdin.write("some words\r");
  await printed(/Reading from the terminal/);
  child.stdin.write('["nurse"]\n\x04');
  expect(await done).toMatchObject({ status: 0, stdout: expect.not.stringMatching(/some words/) });
  expect((await abke("decrypt -k typed.key note.abe")).stdout).toBe("a note");
});
