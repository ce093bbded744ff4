import { mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { Authority, decrypt, SecretKey } from "abke/abe";
import { beforeAll, expect, test } from "vitest";
import { CHUNK, flipped, noise, same } from "../support/streams.js";
import { workspace } from "./support.js";

const { abke, fails, run, listen, write, read, mode, path } = workspace();
const record = noise(20 * CHUNK + 1);
const json = async (line, options) => JSON.parse((await abke(`${line} --json`, options)).stdout);

beforeAll(async () => {
  write("record.pdf", record);
  write("nurse.json", '{ "nurse": true, "clearance": 4 }');
  await abke("authority create -o ward", { before: "umask 022" });
  await abke("authority issue -k ward.key -o nurse.key nurse.json");
  await abke('encrypt -r ward.pub -p "nurse or doctor" -o record.abe record.pdf');
});

test("a file comes back, and only secrets are private", async () => {
  expect(await abke("decrypt -k nurse.key -o copy.pdf record.abe")).toMatchObject({ stdout: "", stderr: "" });
  expect(same(read("copy.pdf"), record)).toBe(true);
  expect(["ward.key", "nurse.key", "copy.pdf", "ward.pub"].map(mode)).toEqual([0o600, 0o600, 0o600, 0o644]);
  expect(same(await decrypt(await SecretKey.from(read("nurse.key")), read("record.abe")), record)).toBe(true);
});

test("it streams through pipes, and --json keeps out of the data", async () => {
  const sealed = await abke("encrypt -r ward.pub -p nurse --aad 7 --json", { input: record, spawned: true });
  expect(JSON.parse(sealed.stderr)).toEqual({ output: "-", bytes: sealed.bytes.length });
  expect(same((await abke("decrypt -k ward.key --aad 7", { input: sealed.bytes, spawned: true })).bytes, record)).toBe(
    true,
  );
  await fails("decrypt -k nurse.key", 4, /aad/, { input: sealed.bytes });
});

test("exit codes tell refusal from damage and from misuse", async () => {
  await abke("delegate -k nurse.key -o narrow.key clearance");
  write("other.key", (await Authority.create()).toBytes());
  await fails("decrypt -k narrow.key record.abe", 3, /nurse/);
  await fails("decrypt -k other.key record.abe", 3, /authority/);
  await fails("decrypt -k nurse.key", 4, /changed/, { input: flipped(read("record.abe"), 1000) });
  await fails("decrypt -k nurse.key record.pdf", 4, /did not write/);
  await fails("decrypt -k ward.pub record.abe", 4, /ward.pub: Expected SecretKey.*AuthorityPublicKey/);
  await fails("decrypt -k nurse.key absent.abe", 1, /Cannot read absent.abe: no such file/);
  await fails("decrypt -k nurse.key .", 1, /folder/);
  await fails('encrypt -r ward.pub -p "nurse or" record.pdf', 2, /column/);
  await fails("encrypt -r ward.pub -p nurse -p doctor record.pdf", 2, /only once/);
  await fails("encrypt -r ward.pub -P -", 2, /Standard input can be read only once/, { input: "nurse" });
  await fails("encrpyt", 2, /Did you mean encrypt/);

  const { stderr } = await run("decrypt -k narrow.key record.abe --json");
  expect(JSON.parse(stderr).error).toMatchObject({ code: "NOT_SATISFIED", missing: expect.any(Array) });
});

test("a key in an argument or in the wrong place is never printed", async () => {
  const key = String(read("nurse.key"));
  const results = [
    await fails(`decrypt -k "${key}" record.abe`, 2, /holds a key/),
    await fails("authority issue -k ward.key -o x nurse.key", 2, /nurse.key/),
  ];
  for (const { stderr } of results) expect(stderr).not.toContain(key.split("\n")[1].slice(0, 8));
});

test("rewrap changes a policy in place, and inspect describes each kind", async () => {
  write("moved.abe", read("record.abe"));
  await abke('rewrap -k nurse.key -p "clearance >= 3" -o moved.abe -f moved.abe');
  const { authority, ...rest } = await json("inspect", { input: read("moved.abe") });
  expect(rest).toMatchObject({ kind: "Ciphertext", policy: "clearance >= 3", scheme: "ac17-lu", curve: "bls12-381" });
  expect(same((await abke("decrypt -k nurse.key moved.abe")).bytes, record)).toBe(true);

  const suite = { scheme: "ac17-lu", curve: "bls12-381", placement: "OE", authority };
  expect(await json("inspect ward.key")).toEqual({ kind: "Authority", ...suite });
  expect(await json("inspect nurse.key")).toEqual({
    kind: "SecretKey",
    ...suite,
    values: { nurse: true, clearance: 4 },
  });
  await fails("inspect record.pdf", 4, /record.pdf/);
});

test("rewrap --aad refuses another record in the file's place", async () => {
  await abke("encrypt -r ward.pub -p nurse --aad 9 -o 9.abe", { input: "nine" });
  for (const aad of ["--aad 7", "--aad="]) {
    expect((await fails(`rewrap -k ward.key -p doctor ${aad} 9.abe`, 4, /aad/)).bytes).toHaveLength(0);
  }
  const { bytes } = await abke('rewrap -k ward.key -p "clearance >= 3" --aad 9 9.abe');
  expect((await abke("decrypt -k nurse.key --aad 9", { input: bytes })).stdout).toBe("nine");
});

test("names from a file are shown with their control characters escaped", async () => {
  await abke("authority issue -k ward.key -o odd.key", { input: '["a\\u001b[2J\\u009b\\u202e"]' });
  expect((await abke("inspect odd.key")).stdout).toContain("a\\u001b[2J\\u009b\\u202e");
});

test("files as Windows saves them read the same, and integers stay exact", async () => {
  const windows = (text, encoding) => Buffer.from(`\ufeff\r\n${text.replaceAll("\n", "\r\n")}\r\n\r\n`, encoding);
  write("schema.json", windows('{\n"id": { "type": "uint", "bits": 64 },\n"Zoë": "flag"\n}', "utf16le"));
  write("values.json", windows('{ "id": 9007199254740993, "Zoë": true }', "utf16le").swap16());
  write("policy.txt", windows("Zoë and\nid == 9007199254740993", "utf8"));
  await abke("authority create -o exact --schema schema.json");
  write("exact.key", windows(String(read("exact.key")), "utf16le"));
  expect((await abke("authority issue -k exact.key -o id.key values.json --json")).stdout).toContain(
    '"id":9007199254740993',
  );
  const { bytes } = await abke("encrypt -r exact.pub -P policy.txt", { input: "hi" });
  expect((await abke("decrypt -k id.key", { input: bytes })).stdout).toBe("hi");
  await fails("authority issue -k exact.key -o twice.key", 2, /"id" is given twice/, { input: '{"id":1,"id":2}' });
  await fails("authority issue -k exact.key -o ansi.key", 2, /UTF-8/, { input: Buffer.from('["Zoë"]', "latin1") });
});

test("a key with its line ends spelt out is read", async () => {
  for (const lineEnd of ["\\n", "\\r\\n"]) {
    const pasted = String(read("nurse.key")).replaceAll("\n", lineEnd);
    expect((await SecretKey.from(pasted)).toText()).toBe(String(read("nurse.key")));
    write("pasted.key", pasted);
    expect((await json("inspect pasted.key")).kind).toBe("SecretKey");
  }
});

test.each([
  ["read as UTF-8", (bytes) => Buffer.from(bytes.toString("utf8"))],
  ["read as Latin-1", (bytes) => Buffer.from(bytes.toString("latin1"))],
  ["redirected by PowerShell", (bytes) => Buffer.from(`\ufeff${bytes.toString("latin1")}\r\n`, "utf16le")],
  ["given a byte order mark", (bytes) => Buffer.from(`\ufeff${bytes}`)],
])("a binary file that was %s gets advice", async (_, spoil) => {
  const advice = /saved as text.*PowerShell/;
  write("spoilt.key", spoil(Buffer.from((await SecretKey.from(read("nurse.key"))).toBytes())));
  await fails("decrypt -k spoilt.key record.abe", 4, advice);
  const short = await abke("encrypt -r ward.pub -p nurse");
  for (const input of [spoil(short.bytes), spoil(read("record.abe"))]) {
    for (const line of ["decrypt -k nurse.key", "inspect"]) await fails(line, 4, advice, { input });
  }
});

test("an oversized file is refused unread", async () => {
  write("huge", "");
  truncateSync(path("huge"), 2 ** 32);
  await fails("authority create -o x --schema huge", 2, /huge is too large: the limit is 8.0 MiB/);
  await fails("encrypt -r ward.pub -P huge", 2, /limit is 1.0 MiB/);
  await fails("policy check a --circuit c=huge", 2, /limit is 480.0 MiB/);
  await fails("decrypt -k huge record.abe", 4, /did not write/);
  write("huge.key", read("nurse.key"));
  truncateSync(path("huge.key"), 2 ** 32);
  await fails("decrypt -k huge.key record.abe", 2, /limit is 480.0 MiB/);
  await fails("authority issue -k ward.key -o x", 2, /too large/, { input: Buffer.alloc(2 ** 23 + 1, " ") });
});

test("--scheme, --curve and --optimize reach the key", async () => {
  const made = await json("authority create -o research --scheme rw13 --curve bn254 --optimize keygen");
  expect(made).toMatchObject({
    key: "research.key",
    publicKey: "research.pub",
    scheme: "rw13",
    curve: "bn254",
    placement: "OK",
  });
});

test("a file comes back on a curve that is only for encryption", async () => {
  await abke("authority create -o lasting --curve bls12-446");
  await abke("authority issue -k lasting.key -o lasting-nurse.key nurse.json");
  await abke("encrypt -r lasting.pub -p nurse -o lasting.abe record.pdf");
  await abke("decrypt -k lasting-nurse.key -o lasting.pdf lasting.abe");
  expect(same(read("lasting.pdf"), record)).toBe(true);
});

test("a proxy serves those who have its token, and only from its folder", async () => {
  mkdirSync(path("store"));
  write("store/7.abe", read("record.abe"));
  symlinkSync("../record.abe", path("store/outside.abe"));
  write("token.txt", "s3cret\r\n");
  write("wrong.txt", "guess");
  await abke("outsource -k nurse.key -o half");
  const { url, child, done } = await listen("proxy --files store --token-file token.txt");
  const through = `decrypt -k half.transform -k half.retrieval --proxy ${url} --token-file`;

  expect(same((await abke(`${through} token.txt record.abe`)).bytes, record)).toBe(true);
  expect(same((await abke(`${through} token.txt --fetch 7.abe`)).bytes, record)).toBe(true);
  await fails(`${through} token.txt --fetch outside.abe`, 2, /no file/);
  symlinkSync("..", path("store/up"));
  symlinkSync("loop", path("store/loop"));
  mkdirSync(path("store-2"));
  write("store-2/7.abe", read("record.abe"));
  const { id } = await json("inspect half.transform");
  const statusOf = async (name) => {
    const response = await fetch(`${url}/v1/keys/${id}/file?name=${name}`, {
      headers: { authorization: "Bearer s3cret" },
    });
    await response.body.cancel();
    return response.status;
  };
  expect(await statusOf("7.abe")).toBe(200);
  const odd = ["../record.abe", "%2e%2e/record.abe", "%252e%252e/record.abe", "..%5crecord.abe", "7.abe%00", "%ff"];
  for (const name of [...odd, "up/record.abe", "up/store-2/7.abe", "loop", path("record.abe")]) {
    expect([400, 404], name).toContain(await statusOf(name));
  }
  await fails(`${through} token.txt -o token.txt --force record.abe`, 2, /is the key or token/);
  await fails(`${through} wrong.txt record.abe`, 3, /not authorised/);
  child.kill("SIGINT");
  expect((await done).status).toBe(0);
  await fails(`${through} token.txt record.abe`, 5, /connection/);

  const short = await abke("transform -k half.transform record.abe");
  expect(same((await abke("decrypt -k half.retrieval", { input: short.bytes })).bytes, record)).toBe(true);
  expect((await json("inspect", { input: short.bytes })).kind).toBe("ShortCiphertext");
});

test("help and the version are printed", async () => {
  expect((await abke("--help")).stdout).toMatch(/encrypt.*login.*Exit codes/s);
  expect((await abke("authority issue --help")).stdout).toMatch(/Example:\n {2}abke authority issue/);
  expect((await abke("--version")).stdout).toMatch(/^\d+\.\d+\.\d+/);
  expect(await run("")).toMatchObject({ status: 2, stderr: expect.stringContaining("Usage") });
});
