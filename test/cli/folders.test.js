import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { Authority, decrypt, encrypt, inspect } from "abke/abe";
import { beforeAll, expect, test, vi } from "vitest";
import { serve } from "../proxy/support.js";
import { flipped, noise, same } from "../support/streams.js";
import { hasTerminal, workspace } from "./support.js";

const { abke, fails, run, start, write, read, mode, path } = workspace();
const RECORDS = { "a.txt": Buffer.from("one"), empty: Buffer.alloc(0), "ward 3/é/scan.bin": noise(1_200_000) };
const SEALED = Object.keys(RECORDS).map((name) => `${name}.abe`);

let old, next, lab;

/** Every file below a folder, hidden ones too. */
const filesIn = (folder) =>
  readdirSync(path(folder), { recursive: true })
    .filter((name) => statSync(path(`${folder}/${name}`)).isFile())
    .sort();
const snapshot = (folder) => filesIn(folder).map((name) => [name, read(`${folder}/${name}`).toString("latin1")]);
const copyOfSealed = (name) => cpSync(path("sealed"), path(name), { recursive: true });
const json = async (line) => JSON.parse((await abke(`${line} --json`)).stdout);

async function expectOpens(key, folder) {
  for (const [name, content] of Object.entries(RECORDS)) {
    expect(same(await decrypt(key, read(`${folder}/${name}.abe`), { aad: `${name}.abe` }), content)).toBe(true);
  }
}

beforeAll(async () => {
  [old, next, lab] = await Promise.all([Authority.create(), Authority.create(), Authority.create()]);
  for (const [name, authority] of Object.entries({ old, next, lab })) {
    write(`${name}.key`, authority.toText());
    write(`${name}.pub`, authority.publicKey.toText());
  }
  mkdirSync(path("records/ward 3/é"), { recursive: true });
  for (const [name, content] of Object.entries(RECORDS)) write(`records/${name}`, content);
  await abke("encrypt -r old.pub -p nurse --aad-name -o sealed records");
});

test("a folder comes back whole and private, and each file is tied to its name", async () => {
  expect(filesIn("sealed")).toEqual(SEALED);
  await expectOpens(old, "sealed");
  expect(await json("decrypt -k old.key --aad-name -o opened sealed")).toMatchObject({ done: 3, failed: 0 });
  expect(snapshot("opened")).toEqual(snapshot("records"));
  expect(["opened", "opened/a.txt", "opened/ward 3"].map(mode)).toEqual([0o700, 0o600, 0o700]);

  copyOfSealed("swapped");
  write("swapped/a.txt.abe", read("sealed/empty.abe"));
  const { status, stderr } = await run("rewrap -k old.key -p auditor --aad-name -o swapped -f swapped");
  expect([status, stderr]).toEqual([4, expect.stringMatching(/swapped\/a.txt.abe: .*aad[\s\S]*1 of 3 files failed/)]);
  expect((await inspect(read("swapped/a.txt.abe"))).policy).toBe("nurse");
});

test("a rotation keeps each file's policy, partner, form and mode, and passes over what is not encrypted", async () => {
  copyOfSealed("mixed");
  const also = [{ publicKey: lab.publicKey, policy: "analyst" }];
  write(
    "mixed/letter.txt",
    await encrypt(old.publicKey, "doctor", "dear lab", { also, armor: true, aad: "letter.txt" }),
  );
  write("mixed/README", "not encrypted");
  symlinkSync(path("sealed/a.txt.abe"), path("mixed/link.abe"));
  chmodSync(path("mixed/empty.abe"), 0o640);
  const rotate = "reencrypt -k old.key -r next.pub --keep-policy --aad-name -o mixed -f mixed";

  const forgetful = await run(`${rotate} --dry-run`);
  expect([forgetful.status, forgetful.stderr]).toEqual([
    2,
    expect.stringMatching(/letter.txt: .* also for .*--drop-others/),
  ]);
  const { stderr } = await abke(`${rotate} -r lab.pub`);
  expect(stderr).toMatch(/Skipping mixed\/README: .*\n.*Skipping mixed\/link.abe: it is a link\nWrote 4 files/);

  await expectOpens(next, "mixed");
  await expectOpens(old, "sealed");
  const audience = async (name) =>
    (await inspect(read(name))).recipients.map(({ authority, policy }) => [authority, policy]);
  expect(await audience("mixed/a.txt.abe")).toEqual([[next.id, "nurse"]]);
  expect(await audience("mixed/letter.txt")).toEqual([
    [next.id, "doctor"],
    [lab.id, "analyst"],
  ]);
  expect(String(read("mixed/letter.txt"))).toMatch(/^-----BEGIN/);
  expect(mode("mixed/empty.abe")).toBe(0o640);
});

test("kept policies give no authority a file that it did not have, unless it replaces the file's own", async () => {
  mkdirSync(path("two"));
  for (const [name, { publicKey }] of Object.entries({ old, lab }))
    write(`two/${name}.abe`, await encrypt(publicKey, "nurse", name));
  const owners = () =>
    Promise.all(
      ["old", "lab"].map(async (name) =>
        (await inspect(read(`two/${name}.abe`))).recipients.map(({ authority }) => authority),
      ),
    );
  const keep = "reencrypt -k old.key -k lab.key --keep-policy -o two -f two";
  await abke(`${keep} -r lab.pub -r old.pub`);
  expect(await owners()).toEqual([[old.id], [lab.id]]);
  await abke(`${keep} -r next.pub -r lab.pub`);
  expect(await owners()).toEqual([[next.id], [lab.id]]);
});

test("a file moves to an authority that has an added field from the start", async () => {
  const dept = { type: "enum", values: ["legal", "icu"] };
  const amended = await (await Authority.create({ schema: { dept } })).amend({ add: { legal: "flag" } });
  const second = await Authority.create({ schema: amended.schema });
  write("amended.key", amended.toText());
  write("second.pub", second.publicKey.toText());
  const input = await encrypt(amended.publicKey, "dept == legal and legal", "x");
  const { bytes } = await abke("reencrypt -k amended.key -r second.pub --keep-policy", { input });
  expect((await inspect(bytes)).policy).toBe('dept == "legal" and legal');
});

test("a link that is planted among the results leads nothing elsewhere", async () => {
  const line = "decrypt -k old.key --aad-name -o planted -f sealed";
  for (const folder of ["planted", "elsewhere"]) mkdirSync(path(folder));
  write("precious", "keep me");
  for (const [name, target] of [
    ["a.txt", "precious"],
    ["ward 3", "elsewhere"],
  ]) {
    symlinkSync(path(target), path(`planted/${name}`));
    await fails(line, 1, /it is a link/);
    rmSync(path(`planted/${name}`));
  }
  // A failure leaves the journal, and so shows its name.
  mkdirSync(path("planted/empty"));
  await run(line);
  const journal = path(`planted/${filesIn("planted").find((name) => name.endsWith(".journal"))}`);
  rmSync(journal);
  symlinkSync(path("precious"), journal);
  expect((await run(line)).stderr).toMatch(/Cannot use .*journal/);
  expect([String(read("precious")), filesIn("elsewhere")]).toEqual(["keep me", []]);
});

test("a journal that a lasting failure has kept does not stop next month's run", async () => {
  copyOfSealed("monthly");
  write("monthly/junk.abe", "junk");
  const counts = async () =>
    JSON.parse((await run("reencrypt -k old.key -p nurse --aad-name -o monthly -f monthly --json")).stdout);
  expect(await counts()).toMatchObject({ done: 3, failed: 1 });
  expect(await counts()).toMatchObject({ done: 0, resumed: 3 });
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 30 * 86_400_000);
  expect(await counts().finally(() => clock.mockRestore())).toMatchObject({ done: 3, resumed: 0 });
});

test("a dry run lists the work and finds a wrong key, and writes nothing", async () => {
  const before = snapshot("sealed");
  const { stdout } = await abke("encrypt -r old.pub -p nurse --dry-run -o never records");
  expect(stdout).toMatch(/^Would encrypt records\/a.txt to never\/a.txt.abe\n.*\n.*\n3 files would be done/);
  expect((await json("reencrypt -k old.key -p x --aad-name --dry-run -o sealed -f sealed")).files).toHaveLength(3);
  expect((await run("rewrap -k next.key -p x --dry-run -o sealed -f sealed")).status).toBe(3);
  await abke("rewrap -k old.key -p x --dry-run -o never sealed/a.txt.abe");
  await fails("rewrap -k old.key -p x --dry-run -o old.pub sealed/a.txt.abe", 1, /exists/);
  expect(snapshot("sealed")).toEqual(before);
  expect(existsSync(path("never"))).toBe(false);
});

test("what could lose or repeat files is refused before anything is written", async () => {
  const before = snapshot("sealed");
  const seal = "encrypt -r old.pub -p nurse";
  await fails(`${seal} records`, 1, /records is a folder.*-o/);
  await fails(`${seal} -o old.pub records`, 1, /need a folder/);
  await fails(`${seal} -o records/inner records`, 2, /inside the folder/);
  await fails(`${seal} -o records -f records`, 2, /inside the folder/);
  await fails(`${seal} -o sealed records`, 1, /a.txt.abe and 2 more exist.*--force/);
  await fails("rewrap -k old.key -p x -o sealed/ ./sealed", 1, /--force/);
  await fails('encrypt -r old.pub -p "nurse or" -o never records', 2, /column/);
  await fails(`${seal} --aad-name old.pub`, 2, /for a folder/);
  copyOfSealed("twins");
  write("twins/a.txt", read("sealed/a.txt.abe"));
  await fails("decrypt -k old.key -o never twins", 2, /both become a.txt/);
  expect(snapshot("sealed")).toEqual(before);
  expect(existsSync(path("never"))).toBe(false);
});

test("after a damaged file is mended, the same command does only that file, and any that has changed", async () => {
  copyOfSealed("damaged");
  const scan = "ward 3/é/scan.bin.abe";
  write(`damaged/${scan}`, flipped(read(`sealed/${scan}`), -1));
  const line = "reencrypt -k old.key -r next.pub -p nurse --aad-name -o moved damaged";
  expect((await run(line)).status).toBe(4);
  expect(filesIn("moved").filter((name) => !name.endsWith(".journal"))).toEqual(SEALED.slice(0, 2));
  await fails(line.replace("nurse", "doctor"), 1, /not from an unfinished run of this command/);

  write(`damaged/${scan}`, read(`sealed/${scan}`));
  write("damaged/a.txt.abe", await encrypt(old.publicKey, "nurse or doctor", "one", { aad: "a.txt.abe" }));
  expect(await json(line)).toMatchObject({ done: 2, resumed: 1 });
  expect(filesIn("moved")).toEqual(SEALED);
  await expectOpens(next, "moved");
});

test("a file that another program writes to meanwhile is left as that program wrote it", async () => {
  mkdirSync(path("busy"));
  write("busy/7.abe", await encrypt(old.publicKey, "nurse", "old words"));
  write("nurse.key", (await old.issue(["nurse"])).toText());
  const proxy = await serve((_request, response) => {
    write("busy/7.abe", "newer words");
    response.writeHead(503).end();
  });
  const { status, stderr } = await run(`rewrap -k nurse.key -p x --proxy ${proxy} --fallback -o busy -f busy`);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/changed by another program/)]);
  expect(String(read("busy/7.abe"))).toBe("newer words");
});

test("a rotation that is killed loses no file, and the same command finishes it", async () => {
  mkdirSync(path("many"));
  const names = Array.from({ length: 60 }, (_, index) => `${100 + index}.abe`);
  for (const name of names) write(`many/${name}`, await encrypt(old.publicKey, "nurse", name));
  write("nurse.key", (await old.issue(["nurse"])).toText());

  // A proxy that refuses 25 requests and then goes silent holds the run at a known point.
  let [requests, limit] = [0, 25];
  const proxy = await serve((_request, response) => ++requests <= limit && response.writeHead(503).end());
  const line = `reencrypt -k nurse.key -r next.pub -p nurse --proxy ${proxy} --fallback --timeout 600 -o many -f many`;
  const { child, done } = start(line);
  await vi.waitUntil(() => requests === limit + 8, 120_000);
  child.kill("SIGKILL");
  await done;

  const owners = await Promise.all(names.map(async (name) => (await inspect(read(`many/${name}`))).authority));
  expect(owners.filter((id) => id === next.id)).toHaveLength(25);
  // What a kill at other moments leaves: a draft, and half a line of the journal.
  write("many/.abke-run-0123.tmp", "half a file");
  const journal = filesIn("many").find((name) => name.endsWith(".journal"));
  writeFileSync(path(`many/${journal}`), '\n["159.abe","12', { flag: "a" });

  limit = Number.POSITIVE_INFINITY;
  expect(await json(line)).toMatchObject({ resumed: 25, done: 35, failed: 0 });
  expect(filesIn("many")).toEqual(names);
  for (const name of names) expect(String(Buffer.from(await decrypt(next, read(`many/${name}`))))).toBe(name);
});

test("one run at a time writes to a folder", async () => {
  copyOfSealed("claimed");
  write("claimed/.abke-run.lock", `${process.ppid} ${hostname()}`);
  await fails("rewrap -k old.key -p x -o claimed -f claimed", 1, /Another abke is writing to claimed/);
});

test.skipIf(!hasTerminal)("a terminal shows how many files are done", async () => {
  write("nurse.key", (await old.issue(["nurse"])).toText());
  const waiting = [];
  const proxy = await serve((_request, response) => waiting.push(response));
  const line = `decrypt -k nurse.key --aad-name --proxy ${proxy} --fallback -o watched sealed`;
  const { printed, done } = start(line, { terminal: true });
  await printed(/Decrypting: 0 of 3 files/);
  await vi.waitUntil(() => waiting.length === 3, 60_000);
  for (const response of waiting) response.writeHead(503).end();
  expect(await done).toMatchObject({ status: 0, stdout: expect.stringMatching(/Wrote 3 files/) });
});
