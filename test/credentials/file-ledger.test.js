import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { FileLedger } from "abke/server";
import { afterEach, beforeEach, expect, test } from "vitest";
import { expectFailure } from "../login/support.js";

let root;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "abke-ledger-"));
});
afterEach(() => rmSync(root, { recursive: true }));

/** A process that tries the ids 0 to 59, and prints each one that it wins. */
function claimant(folder) {
  const script = `
    const { FileLedger } = await import(process.argv[1]);
    const ledger = new FileLedger(process.argv[2]);
    for (let id = 0; id < 60; id++) if (await ledger.claim(String(id))) console.log(id);`;
  const module = new URL("../../dist/server/login/file-ledger.js", import.meta.url).href;
  return spawn(process.execPath, ["--input-type=module", "-e", script, module, folder]);
}
const ids = (output) => output.split("\n").filter(Boolean);

test("one of many claims at once wins, and any id stays inside the folder", async () => {
  const ledger = new FileLedger(join(root, "new", "claims"));
  const answers = await Promise.all(Array.from({ length: 10 }, () => ledger.claim("../../outside")));
  expect(answers.filter(Boolean)).toHaveLength(1);
  expect([readdirSync(root), readdirSync(join(root, "new"))]).toEqual([["new"], ["claims"]]);
});

test("two processes never win the same id", async () => {
  const won = await Promise.all([claimant(root), claimant(root)].map(({ stdout }) => text(stdout).then(ids)));
  expect(won.flat().sort((a, b) => a - b)).toEqual(Array.from({ length: 60 }, (_, id) => String(id)));
});

test("claims survive a killed process, which leaves nothing locked", async () => {
  const child = claimant(root);
  const [output] = await once(child.stdout, "data");
  child.kill("SIGKILL");
  await once(child, "close");
  const ledger = new FileLedger(root);
  expect([await ledger.claim(ids(String(output))[0]), await ledger.claim("fresh")]).toEqual([false, true]);
});

test("a folder that cannot be made is an error, not an answer", async () => {
  writeFileSync(join(root, "file"), "");
  await expectFailure(new FileLedger(join(root, "file")).claim("a"), "CONNECTION", "folder");
});

test("every rival for a binding gets the first value, whole, and it lasts", async () => {
  const values = Array.from({ length: 10 }, (_, index) => String(index).repeat(64));
  const answers = await Promise.all(values.map((value) => new FileLedger(root).bind("../id", value)));
  expect(new Set(answers).size).toBe(1);
  expect(values).toContain(answers[0]);
  const ledger = new FileLedger(root);
  expect([await ledger.bind("../id", "late"), await ledger.bind("other", "")]).toEqual([answers[0], ""]);
  expect(readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".draft"))).toEqual([]);
  await expectFailure(ledger.bind("id", 5), "INVALID_ARGUMENT");
});
