import { mkdirSync, rmSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { serveRanges } from "../support/ranges.js";
import { CHUNK, noise, same } from "../support/streams.js";
import { workspace } from "./support.js";

const { abke, fails, listen, write, read, mode, path } = workspace();
const json = async (line) => JSON.parse((await abke(`${line} --json`)).stdout);
const opened = async (line, input) => (await abke(`decrypt ${line}`, { input })).stdout;
const scan = noise(5 * CHUNK);

beforeAll(async () => {
  const set = (type, ...values) => ({ type, values });
  const schema = {
    nurse: "flag",
    staff: { type: "uint", bits: 8 },
    dept: set("enum", "heart"),
    wards: set("set", "icu", "er"),
  };
  write("ward.json", JSON.stringify(schema));
  for (const [name, staff] of Object.entries({ jo: 17, al: 18 })) {
    write(`${name}.json`, JSON.stringify({ nurse: true, staff, dept: "heart", wards: ["icu", "er"] }));
  }
  write("note.txt", "a note");
  write("scan.bin", scan);
  await abke("authority create -o ward --schema ward.json");
  await abke("authority create -o lab");
  for (const name of ["jo", "al"]) await abke(`authority issue -k ward.key -o ${name}.key ${name}.json`);
  await abke("authority issue -k lab.key -o analyst.key", { input: '["analyst"]' });
  await abke("encrypt -r ward.pub -p nurse -o note.abe note.txt");
  await abke("encrypt -r ward.pub -p nurse --aad 7 -o scan.abe scan.bin");
});

test("amend shuts a leaver out of new files, adds a department, and lets writers pin the revision", async () => {
  write("next.key", read("ward.key"));
  write("add.json", '{ "dept": { "type": "enum", "values": ["oncology"] } }');
  const amend = "authority amend -k next.key -o next";
  await fails(`${amend} --add add.json`, 1, /next.key exists/);
  await fails(`${amend} -f`, 2, /Say what to change/);
  await fails(`${amend} -f --require "staff not in"`, 2, /column/);
  const { authority, ...amended } = await json(`${amend} -f --add add.json --require "staff not in (17)"`);
  expect(amended).toMatchObject({ revision: 1, require: expect.stringMatching(/17/) });

  await abke(`encrypt -r next.pub --id ${authority} --min-revision 1 -p "dept != oncology" -o new.abe note.txt`);
  expect(await opened("-k al.key new.abe")).toBe("a note");
  await fails("decrypt -k jo.key new.abe", 3, /17/);
  await fails("encrypt -r ward.pub --min-revision 1 -p nurse note.txt", 2, /ward.pub: .*revision 0/);
  await fails(`encrypt -r lab.pub --id ${authority} -p nurse note.txt`, 2, /another authority/);

  await fails("decrypt -k jo.key", 3, /17/, {
    input: (await abke("reencrypt -k next.key --keep-policy note.abe")).bytes,
  });
  await abke(`${amend} -f --require "staff not in (17, 30)"`);
  await abke("reencrypt -k next.key --keep-policy -o new.abe -f new.abe");
  expect((await json("inspect new.abe")).policy).toBe("dept != oncology and staff not in (17, 30)");
  expect((await abke(`${amend} -f --drop-require --revision 9`)).stderr).toMatch(/clause that it replaces was: .*17/);
  expect((await abke("inspect next.pub")).stdout).toMatch(/revision +9\n(?!require)/);
});

test("a partner gets one file, as text, and nobody drops them by accident", async () => {
  const share = "reencrypt -k al.key -r ward.pub -p nurse -r lab.pub -p analyst --armor -o shared.txt note.abe";
  await abke(share);
  expect(String(read("shared.txt"))).toMatch(/^-----BEGIN ABKE CIPHERTEXT/);
  for (const keys of ["-k analyst.key", "-k al.key"]) expect(await opened(`${keys} shared.txt`)).toBe("a note");
  expect(await opened("-k analyst.key -k al.key note.abe")).toBe("a note");
  expect((await abke("inspect shared.txt")).stdout).toMatch(/policy +nurse\n[\s\S]*also +\w{32}: analyst\n/);

  await fails("encrypt -r ward.pub -r lab.pub -p nurse note.txt", 2, /once for each -r/);
  await fails("rewrap -k al.key -p nurse shared.txt", 2, /also for the authority.*--drop-others/);
  await fails("rewrap -k ward.key -k lab.key -r ward.pub -p nurse shared.txt", 2, /--drop-others/);
  const alone = await abke("rewrap -k al.key -p nurse --drop-others --no-armor", { input: read("shared.txt") });
  expect(alone.stdout).toMatch(/^abke/);
  await fails("decrypt -k analyst.key", 3, /authority/, { input: alone.bytes });
  expect((await abke("rewrap --help")).stdout).toMatch(/keeps the file key\. Old readers/);
});

test("delegate narrows a set", async () => {
  const narrowed = await json("delegate -k jo.key -o icu.key --only wards=icu nurse");
  expect(narrowed).toMatchObject({ values: { nurse: true, wards: ["icu"] }, withheld: { wards: ["er"] } });
  await fails("delegate -k jo.key -o x --only wards", 2, /wards=icu/);
  await fails("delegate -k jo.key -o x", 2, /Name the fields/);
});

test("--range reads a part of a file or of a URL", async () => {
  const storage = await serveRanges(() => read("scan.abe"));
  write("storage.token", "hush\r\n");
  const ranges = {
    "70000-70009": [70_000, 70_010],
    "300000-": [300_000],
    "-5": [-5],
    "5-999999999": [5],
    "-999999999": [0],
  };
  for (const [range, slice] of Object.entries(ranges)) {
    for (const source of ["scan.abe", `--source-token-file storage.token ${storage.url}/7`]) {
      const { bytes } = await abke(`decrypt -k jo.key --aad 7 --range ${range} ${source}`);
      expect(same(bytes, scan.subarray(...slice)), range).toBe(true);
    }
  }
  expect(new Set(storage.requests.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer hush"]));
  const decrypt = "decrypt -k jo.key --aad 7 --range";
  for (const range of ["5", "9-5", "-", "1k-2k"]) await fails(`${decrypt} ${range} scan.abe`, 2, /--range takes/);
  await fails(`${decrypt} ${scan.length}- scan.abe`, 2, /past the end.*327680 bytes/);
  await fails(`${decrypt} 0-1`, 2, /plain file or a URL/);
  await fails(`${decrypt} 0-1 -o scan.abe -f scan.abe`, 2, /may not replace the whole/);
  await fails("decrypt -k jo.key --range 0-1 scan.abe", 4, /aad/);
});

test("a proxy serves a folder of mediated keys from web storage, and deleting a file withdraws one", async () => {
  for (const folder of ["keys", "out"]) mkdirSync(path(folder));
  const issue = (name, more = "") =>
    abke(`authority issue -k ward.key --mediate keys -o out/${name} ${more} ${name}.json`);
  await issue("jo");
  await fails("authority issue -k ward.key --mediate keys -o keys/al al.json", 2, /whole key/);
  expect(["out/jo.retrieval", "out/jo.token", "keys/jo.transform", "keys/jo.token"].map(mode)).toEqual(
    Array(4).fill(0o600),
  );

  const storage = await serveRanges((url) => url === "/records/7" && read("note.abe"));
  const { url } = await listen(`proxy --keys keys --files ${storage.url}/records`);
  const as = (name, token = name) => `-k out/${name}.retrieval --proxy ${url} --token-file out/${token}.token`;
  await issue("al");
  write("keys/broken.transform", "x");
  write("keys/broken.token", "two words");
  for (const name of ["jo", "al"]) expect(await opened(`${as(name)} note.abe`)).toBe("a note");
  expect(await opened(`${as("jo")} --fetch 7`)).toBe("a note");
  expect((await abke(`decrypt ${as("jo")} --aad 7 --range 0-9 scan.abe`)).bytes).toHaveLength(10);
  await abke(`rewrap ${as("jo")} -r ward.pub -p nurse note.abe`);

  // A second authority's key joins under the same token.
  await abke("authority issue -k lab.key --mediate keys --token-file out/jo.token -o out/jo-lab", {
    input: '["analyst"]',
  });
  const forLab = (await abke("encrypt -r lab.pub -p analyst note.txt")).bytes;
  expect(await opened(`${as("jo")} -k out/jo-lab.retrieval`, forLab)).toBe("a note");

  rmSync(path("keys/jo.transform"));
  await fails(`decrypt ${as("jo")} note.abe`, 3, /holds no key of yours/);
  await fails(`decrypt ${as("jo")} --fetch 7`, 3, /holds no key of yours/);
  await fails(`decrypt ${as("jo", "al")} note.abe`, 4, /./);

  write("keys/al.token", "\uFEFFa-new-token\r\n");
  await fails(`decrypt ${as("al")} note.abe`, 3, /holds no key of yours/);
  write("out/al.token", "a-new-token");
  expect(await opened(`${as("al")} note.abe`)).toBe("a note");
  rmSync(path("keys/al.token"));
  await fails(`decrypt ${as("al")} note.abe`, 3, /holds no key of yours/);
  await fails("proxy --keys absent", 1, /Cannot read absent/);
});
