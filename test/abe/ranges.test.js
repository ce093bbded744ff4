import { Authority, encrypt, openFile, reencrypt, transform } from "abke/abe";
import fc from "fast-check";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { proxyWith, serve } from "../proxy/support.js";
import { serveRanges } from "../support/ranges.js";
import { CHUNK, codeOf, collect, flipped, join, NONCE, noise, SEALED_CHUNK, same, split } from "../support/streams.js";

const content = noise(40 * CHUNK + 123);
const aad = "scans/7";

let authority, nurse, sealed, chunksAt;

beforeAll(async () => {
  authority = await Authority.create();
  nurse = await authority.issue(["nurse"]);
  sealed = await encrypt(authority.publicKey, "nurse", content, { aad });
  chunksAt = split(sealed)[0].length + NONCE;
});

const open = (source, options) => openFile(nurse, source, { aad, ...options });
const refusal = (code, message) => ({ code, message: expect.stringMatching(message) });
const chunk = (index) => sealed.subarray(chunksAt + index * SEALED_CHUNK, chunksAt + (index + 1) * SEALED_CHUNK);

async function expectContent(file, offset = 3 * CHUNK - 5, length = 10) {
  expect(same(await file.read(offset, length), content.subarray(offset, offset + length))).toBe(true);
}

test("any range of any source is that part of the content", async () => {
  const { url } = await serveRanges(() => sealed);
  const custom = { size: sealed.length, read: async (offset, length) => sealed.subarray(offset, offset + length) };
  const files = await Promise.all([sealed, new Blob([sealed]), url, new URL(url), custom].map((each) => open(each)));
  expect(files.map(({ size }) => size)).toEqual(files.map(() => content.length));

  const nearEdge = (chunks) =>
    fc.tuple(fc.nat(chunks), fc.integer({ min: -2, max: 124 })).map(([n, by]) => Math.max(0, n * CHUNK + by));
  const reading = fc.asyncProperty(fc.constantFrom(...files), nearEdge(41), nearEdge(2), expectContent);
  await fc.assert(reading, { seed: 17, numRuns: 100 });
  await expectContent(files[2], 0, Number.MAX_SAFE_INTEGER);
  expect(same(await collect(files[2].stream(5, content.length)), content.subarray(5))).toBe(true);
  expect((await files[0].read(5, 10)).buffer.byteLength).toBe(10);
});

test.each([0, 1, CHUNK, 2 * CHUNK])("a file of %i bytes opens", async (size) => {
  const file = await openFile(nurse, await encrypt(authority.publicKey, "nurse", content.subarray(0, size)));
  expect(file.size).toBe(size);
  expect(same(await file.read(0, size + 1), content.subarray(0, size))).toBe(true);
});

test("a read fetches only the header, the last chunk and its own chunks, however long the header", async () => {
  const longPolicy = Array.from({ length: 400 }, (_, index) => `flag${index}`).join(" or ");
  const file = await encrypt(authority.publicKey, `nurse or ${longPolicy}`, content, { aad });
  const storage = await serveRanges(() => file);
  await expectContent(await open(storage.url), 20 * CHUNK + 1, CHUNK);
  expect(storage.requests).toHaveLength(4);
  expect(storage.sent).toBe(split(file)[0].length + NONCE + (123 + 16) + 2 * SEALED_CHUNK);
});

test("it takes every key that decrypt takes, and each token goes only to its own server", async () => {
  const { transformKey, retrievalKey } = await nurse.outsource();
  await expectContent(await openFile([await Authority.create(), authority], sealed, { aad }));
  await expectContent(await openFile(retrievalKey, await transform(transformKey, sealed), { aad }));

  const atProxy = [];
  const proxy = await proxyWith({ transformKeys: ({ headers }) => atProxy.push(headers) && transformKey });
  const storage = await serveRanges(() => sealed);
  const options = { aad, proxy: proxy.url, headers: { "x-proxy": "p" }, sourceHeaders: { "x-storage": "s" } };
  await expectContent(await openFile(retrievalKey, storage.url, options));
  const tokens = (headers) => [headers["x-proxy"], headers["x-storage"]];
  expect(atProxy.map(tokens)).toEqual([["p", undefined]]);
  expect(storage.requests.map(tokens)).toEqual(Array(3).fill([undefined, "s"]));
});

describe("storage that cheats", () => {
  test("cannot cut or lengthen a file, at a chunk's edge either", async () => {
    const cuts = [chunksAt + 3 * SEALED_CHUNK, chunksAt + 3 * SEALED_CHUNK + 16, chunksAt + 3 * SEALED_CHUNK + 7, -1];
    const files = [...cuts.map((end) => sealed.subarray(0, end)), join(sealed, chunk(0)), flipped(sealed, -1)];
    for (const file of [...files, sealed.subarray(0, chunksAt), sealed.subarray(0, chunksAt - 9)]) {
      await expect(open(file)).rejects.toMatchObject(refusal("INTEGRITY", /^The file was cut short/));
    }
    await expect(open(sealed.subarray(0, 50))).rejects.toMatchObject(refusal("MALFORMED", /inside its header/));
  });

  test("cannot pass off another file, or move or change a chunk", async () => {
    await expect(open(sealed, { aad: "scans/9" })).rejects.toMatchObject(refusal("INTEGRITY", /aad/));
    const swapped = sealed.slice();
    swapped.set(chunk(6), chunksAt + 5 * SEALED_CHUNK);
    for (const changed of [swapped, flipped(sealed, chunksAt + 5 * SEALED_CHUNK + 9)]) {
      const file = await open(changed);
      await expectContent(file);
      expect(await codeOf(file.read(5 * CHUNK - 1, 2))).toBe("INTEGRITY");
    }
  });

  test("cannot change a file that is open", async () => {
    let stored = sealed;
    const { url } = await serveRanges(() => stored);
    const custom = { size: sealed.length, read: (offset, length) => stored.subarray(offset, offset + length) };
    const [remote, local] = await Promise.all([open(url), open(custom)]);

    stored = await reencrypt(nurse, sealed, "nurse", { aad });
    for (const file of [remote, local]) expect(await codeOf(file.read(CHUNK, 1))).toBe("INTEGRITY");
    stored = sealed.subarray(0, chunksAt + 9 * SEALED_CHUNK);
    for (const [file, offset] of [
      [remote, 0],
      [remote, 20 * CHUNK],
      [local, 20 * CHUNK],
    ]) {
      await expect(file.read(offset, 1)).rejects.toMatchObject(refusal("INTEGRITY", /while it was open/));
    }
  });

  test("gets a coded error for each wrong answer, which never quotes the query", async () => {
    const start = sealed.subarray(0, 16_384);
    const ranged = (range, body = start) => [206, { "content-range": `bytes ${range}` }, body];
    const cases = [
      [[200, {}, sealed], "PEER_MISBEHAVED", /ignores Range/],
      [[206, {}, start], "PEER_MISBEHAVED", /Access-Control-Expose-Headers/],
      [ranged(`1-16383/${sealed.length}`), "PEER_MISBEHAVED", /not the range asked for/],
      [ranged(`0-16382/${sealed.length}`), "PEER_MISBEHAVED", /not the range asked for/],
      [ranged("0-16383/*"), "PEER_MISBEHAVED", /not the range asked for/],
      [ranged("0-16383/100"), "PEER_MISBEHAVED", /not the range asked for/],
      [ranged(`0-16383/${sealed.length}`, sealed), "PEER_MISBEHAVED", /more or fewer/],
      [ranged(`0-16383/${sealed.length}`, start.subarray(1)), "PEER_MISBEHAVED", /more or fewer/],
      [[416, {}], "MALFORMED", /is empty/],
      [[404, {}], "INVALID_ARGUMENT", /no file at/],
      [[403, {}], "DECLINED", /403/],
      [[503, {}], "BUSY", /503/],
      [[500, {}], "CONNECTION", /500/],
    ];
    let requests = 0;
    const url = await serve((request, response) => {
      requests++;
      const [status, headers, body] = cases[Number.parseInt(request.url.slice(1), 10)][0];
      response.writeHead(status, headers).end(body);
    });
    for (const [index, [, code, message]] of cases.entries()) {
      const error = await open(`${url}/${index}?signature=hush`).catch((error) => error);
      expect(error, `case ${index}`).toMatchObject(refusal(code, message));
      expect(error.message).not.toContain("hush");
      expect(requests).toBe(index + 1);
    }
  });

  test("cannot lead a token elsewhere with a redirect", async () => {
    const elsewhere = await serveRanges(() => sealed);
    const url = await serve((_request, response) => response.writeHead(302, { location: elsewhere.url }).end());
    const withToken = open(url, { sourceHeaders: { "x-api-key": "hush" } });
    await expect(withToken).rejects.toMatchObject(refusal("CONNECTION", /redirect/));
    expect(elsewhere.requests).toEqual([]);
    await expectContent(await open(url));
  });

  test("cannot hold a reader for ever, and its connection is dropped", async () => {
    let closed = 0;
    const url = await serve((_request, response) => {
      response.on("close", () => closed++).writeHead(206, { "content-range": `bytes 0-16383/${sealed.length}` });
      response.write("ab");
    });
    expect(await codeOf(open(url, { timeout: 500 }))).toBe("TIMEOUT");
    await vi.waitUntil(() => closed === 1, 30_000);
    const stalled = { size: 100, read: () => new Promise(() => {}) };
    expect(await codeOf(open(stalled, { signal: AbortSignal.timeout(20) }))).toBe("TIMEOUT");
  });
});

test("the opening's signal does not reach later reads, which have their own", async () => {
  const aborter = new AbortController();
  const file = await open(sealed, { signal: aborter.signal });
  aborter.abort();
  await expectContent(file);
  expect(await codeOf(file.read(0, 1, { signal: aborter.signal }))).toBe("ABORTED");
  expect(await codeOf(open(sealed, { signal: aborter.signal }))).toBe("ABORTED");
});

test("armour, bad sources and bad ranges are refused", async () => {
  const text = await encrypt(authority.publicKey, "nurse", "x", { armor: true });
  await expect(open(text)).rejects.toMatchObject(refusal("INVALID_ARGUMENT", /armoured/));
  await expect(open(Buffer.from(text))).rejects.toMatchObject(refusal("MALFORMED", /armoured/));
  expect(await codeOf(open({ size: 9, read: () => Promise.reject(new Error("disk")) }))).toBe("CONNECTION");
  expect(await codeOf(open(new Uint8Array()))).toBe("MALFORMED");

  const [file, { url }] = [await open(sealed), await serveRanges(() => sealed)];
  const calls = [
    ...[
      "scan.abe",
      "file:///scan.abe",
      "http://jo:hush@127.0.0.1/",
      null,
      sealed.buffer,
      new Blob([sealed]).stream(),
    ].map((source) => open(source)),
    open({ size: -1, read() {} }),
    open({ size: sealed.length, read: () => sealed }),
    open({ size: sealed.length, read: () => "text" }),
    open(sealed, { sourceHeaders: {} }),
    open(url, { headers: {} }),
    open(sealed, { range: [0, 1] }),
    ...[[-1, 1], [0.5, 1], [0], ["0", 1], [0, Number.NaN], [0, 1, { aad }]].map((range) => file.read(...range)),
  ];
  expect(await Promise.all(calls.map(codeOf))).toEqual(calls.map(() => "INVALID_ARGUMENT"));
});
