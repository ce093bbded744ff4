import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, existsSync, mkdirSync, openSync, statSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Authority, encrypt } from "abke/abe";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Draft } from "../../dist/cli/io/drafts.js";
import { lock, removeLeftovers } from "../../dist/cli/io/scratch.js";
import { CHUNK, flipped, noise } from "../support/streams.js";
import { hasTerminal, workspace } from "./support.js";

const { abke, fails, run, start, write, read, list, path, mode } = workspace();
const ENCRYPT = "encrypt -r ward.pub -p nurse";
const DECRYPT = "decrypt -k nurse.key";
let sealed;

beforeAll(async () => {
  const authority = await Authority.create();
  write("ward.key", authority.toText());
  write("nurse.json", '["nurse"]');
  write("ward.pub", authority.publicKey.toText());
  write("nurse.key", (await authority.issue(["nurse"])).toText());
  sealed = await encrypt(authority.publicKey, "nurse", noise(40 * CHUNK));
  write("big.abe", sealed);
  write("note.abe", await encrypt(authority.publicKey, "nurse", "two\r\nlines\x1b[2J"));
});

/** Starts a decryption from a pipe, and waits until its draft holds some of the content. */
async function halfway(output) {
  const running = start(`${DECRYPT} -o ${output}`);
  running.child.stdin.write(sealed.subarray(0, 2 * CHUNK));
  const draft = await vi.waitUntil(
    () => list().find((name) => name.endsWith(".tmp") && statSync(path(name)).size),
    60_000,
  );
  return { ...running, draft };
}

test("nothing is replaced without --force", async () => {
  write("taken", "mine");
  write("pair.pub", "mine");
  symlinkSync("nowhere", path("dangling"));
  const before = list();
  await fails(`${DECRYPT} -o taken note.abe`, 1, /taken exists.*--force/);
  await fails(`${DECRYPT} -o dangling note.abe`, 1, /exists/);
  await fails("authority create -o pair", 1, /pair.pub exists/);
  expect([list(), String(read("taken")), String(read("pair.pub"))]).toEqual([before, "mine", "mine"]);

  await abke(`${DECRYPT} -o taken --force note.abe`);
  expect([String(read("taken")).slice(0, 3), mode("taken")]).toEqual(["two", 0o600]);
});

test("a file that appears during the work is not replaced", async () => {
  const { child, done } = await halfway("raced");
  write("raced", "mine");
  child.stdin.end(sealed.subarray(2 * CHUNK));
  expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining("raced exists") });
  expect(String(read("raced"))).toBe("mine");
});

test("not even --force replaces the key in use", async () => {
  const before = read("ward.key");
  await fails("authority issue -k ward.key -o ./ward.key --force", 2, /is the key/, { input: '["nurse"]' });
  await fails("authority issue -k - -o ward.key --force nurse.json", 2, /is the key/, { after: "<ward.key" });
  await fails("inspect ward.key", 2, /redirected to ward.key/, { after: ">>ward.key" });
  expect(read("ward.key")).toEqual(before);
});

test("a command does not read its own output", async () => {
  write("grows", "mine");
  // The limit on a file's size ends the run if the check is missing.
  const before = "ulimit -f 2000";
  await fails(`${ENCRYPT} grows`, 2, /redirected to grows/, { before, after: ">>grows" });
  await fails(ENCRYPT, 2, /redirected to the file on standard input/, { before, after: "<grows >>grows" });
  expect(String(read("grows"))).toBe("mine");
  await fails(`${ENCRYPT} -o circle circle`, 2, /is the input too/, { before: "mkfifo circle && exec 3<>circle" });
});

test("-o /dev/stdout adds to a file that the shell appends to", async () => {
  write("log", "old ");
  await abke(`${DECRYPT} -o /dev/stdout --force note.abe`, { after: ">>log" });
  expect(String(read("log"))).toMatch(/^old two/);
});

test.each([
  ["authority create", ".key", ".pub"],
  ["identity create", ".pub", ".key"],
  ["outsource -k nurse.key", ".retrieval", ".transform"],
])("%s refuses a pair that is one file", async (command, real, link) => {
  const stem = `one-${command.split(" ")[0]}`;
  write(stem + real, "old");
  symlinkSync(stem + real, path(stem + link));
  await fails(`${command} -o ${stem} --force`, 2, /are one file/);
  expect(String(read(stem + real))).toBe("old");
});

test("a pair is not placed while another command places it", async () => {
  await lock(path("busy.pub"));
  onTestFinished(removeLeftovers);
  const { done } = start("identity create -o busy --force");
  // It locks busy.key first, so a second lock shows that it has come to the one that is held here.
  await vi.waitUntil(() => list().filter((name) => name.endsWith(".lock")).length === 2, 60_000);
  await sleep(100);
  expect(list().filter((name) => name.startsWith("busy"))).toEqual([]);
  removeLeftovers();
  expect((await done).status).toBe(0);
  expect(list().filter((name) => /^busy|^\.abke/.test(name))).toEqual(["busy.key", "busy.pub"]);
});

test.each([false, true])(
  "if the second of a pair cannot be placed, the first is taken back (force: %s)",
  async (force) => {
    const [first, second] = [`first-${force}`, `second-${force}`];
    if (force) write(first, "old");
    const drafts = [first, second].map((name) => new Draft(path(name), { secret: true, force }));
    for (const draft of drafts) draft.write("new");
    mkdirSync(path(second));
    await expect(Draft.publish(drafts)).rejects.toThrow(second);
    expect(existsSync(path(first)) && String(read(first))).toBe(force && "old");
  },
);

test("damage late in a file leaves no output, and keeps the old one", async () => {
  write("kept", "old");
  const before = list();
  await fails(`${DECRYPT} -o kept --force`, 4, /changed/, { input: flipped(sealed, -1) });
  await fails(`${DECRYPT} -o fresh`, 4, /cut short/, { input: sealed.subarray(0, -CHUNK - 16) });
  expect([list(), String(read("kept"))]).toEqual([before, "old"]);
});

test.each(["SIGINT", "SIGTERM"])("%s leaves no file, and the draft was private", async (signal) => {
  const before = list();
  const { child, done, draft } = await halfway("interrupted");
  expect([mode(draft), list().includes("interrupted")]).toEqual([0o600, false]);
  child.kill(signal);
  expect((await done).status).toBe(signal);
  expect(list()).toEqual(before);
});

test("a disk that takes no more leaves no file", async () => {
  const before = list();
  await fails(`${DECRYPT} -o full big.abe`, 1, /Cannot write full: file too large/, { before: "ulimit -f 200" });
  await fails("authority create -o full", 1, /Cannot write full.key/, { before: "ulimit -f 0" });
  expect(list()).toEqual(before);
});

test.runIf(existsSync("/dev/full"))("a full standard output is reported", async () => {
  await fails(`${DECRYPT} note.abe`, 1, /standard output: no space/, { before: "exec >/dev/full" });
});

test("a named pipe is written to, and not replaced", async () => {
  const { stdout } = await abke(`${DECRYPT} -o pipe --force note.abe`, { before: "mkfifo pipe && { cat pipe & }" });
  expect([stdout.slice(0, 3), statSync(path("pipe")).isFIFO()]).toEqual(["two", true]);
});

describe("the reader of a named pipe is released", () => {
  function namedPipe(name) {
    execFileSync("mkfifo", [path(name)]);
    return name;
  }
  function readerOf(name) {
    const reader = spawn("cat", [path(name)]);
    onTestFinished(() => reader.kill());
    return once(reader, "close");
  }

  test.each([
    ["damaged", `${DECRYPT} ward.pub`, 4],
    ["keyless", "decrypt -k absent.key note.abe", 1],
    ["misused", `${DECRYPT} --timeout soon`, 2],
  ])("after a failure: %s", async (name, line, status) => {
    const reading = readerOf(namedPipe(name));
    await fails(`${line} -o ${name}`, status, /./, { spawned: true });
    expect(await reading).toEqual([0, null]);
  });

  test("if it comes after the failure", async () => {
    const { child, done } = start(`decrypt -k absent.key -o ${namedPipe("late")}`);
    await once(child.stderr, "data");
    expect([await readerOf("late"), (await done).status]).toEqual([[0, null], 1]);
  });

  test("if the command is killed before it writes", async () => {
    const reading = readerOf(namedPipe("killed"));
    const { child } = start(`decrypt -k ${namedPipe("slow.key")} -o killed`);
    const writer = await vi.waitFor(
      () => openSync(path("slow.key"), constants.O_WRONLY | constants.O_NONBLOCK),
      60_000,
    );
    child.kill("SIGKILL");
    expect(await reading).toEqual([0, null]);
    closeSync(writer);
  });
});

test("a reader that leaves ends the command in silence", async () => {
  const { child, done } = start(`${DECRYPT} big.abe`);
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await done).toMatchObject({ status: 141, stderr: "" });
});

describe.runIf(hasTerminal)("on a terminal", () => {
  const terminal = true;

  test.each([`${ENCRYPT} note.abe`, `${DECRYPT} big.abe`])("%s writes no binary", async (line) => {
    expect(await run(line, { terminal })).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/^abke: .*terminal.*\r\n$/),
    });
  });

  test("decrypted text is shown with its control characters escaped", async () => {
    expect((await abke(`${DECRYPT} note.abe`, { terminal })).stdout).toContain("two\r\nlines\\u001b[2J");
  });

  test("long work shows its progress", async () => {
    const before = "mkfifo slow && { { cat big.abe; until [ -e go ]; do sleep 0.1; done; } >slow & }";
    const { done, printed } = start(`${ENCRYPT} -o slow.abe slow`, { terminal, before });
    await printed(/Encrypting: 2.5 MiB/).finally(() => write("go", ""));
    expect((await done).status).toBe(0);
  });
});
