import { decrypt, fetchFile, openFile, rewrap, transform } from "abke/abe";
import { createProxy } from "abke/server";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { serveRanges } from "../support/ranges.js";
import { codeOf, flipped, split } from "../support/streams.js";
import { clinic, proxyWith, routes, serve, text, verdict } from "./support.js";

let authority, key, halves, seal, sealed;

beforeAll(async () => {
  ({ authority, key, halves, seal, sealed } = await clinic());
});

describe("a proxy in front of web storage", () => {
  test("serves its files by name, armoured or not, and keeps each side's token to that side", async () => {
    const armoured = Buffer.from(await seal("the record", { armor: true }));
    const storage = await serveRanges((url) => (url.includes("text") ? armoured : sealed));
    const files = { url: `${storage.url}/records?signature=s`, headers: { "x-storage": "s" } };
    const { url: proxy } = await proxyWith({ files });
    for (const name of ["ward 3/7", "a?b#c%41", "user:42", "@host/text"]) {
      expect(text(await fetchFile(halves, name, { proxy, headers: { authorization: "mine" } }))).toBe("the record");
    }
    const paths = ["ward%203/7", "a%3Fb%23c%2541", "user%3A42", "%40host/text"];
    expect(storage.requests.map(({ url }) => url)).toEqual(paths.map((path) => `/records/${path}?signature=s`));
    for (const headers of storage.requests)
      expect([headers["x-storage"], headers.authorization]).toEqual(["s", undefined]);
  });

  test("asks for nothing outside its folder, follows no redirect, and passes on only encrypted files", async () => {
    const [elsewhere, asked, errors] = [await serveRanges(() => sealed), [], []];
    const answers = { moved: [302, { location: elsewhere.url }], plain: [200], denied: [403], absent: [404] };
    const storage = await serve(({ url }, response) => {
      asked.push(url);
      response.writeHead(...answers[url.split("/").pop()]).end("the storage's own words");
    });
    const { url } = await proxyWith({
      files: `${storage}/records/`,
      onError: (error) => errors.push(error.cause.message),
    });
    const { upload, file } = routes(url, halves.transformKey);
    await upload();
    for (const name of ["../plain", "%2e%2e/plain", "//host/plain", `${elsewhere.url}/7`]) {
      expect(await verdict(file(name))).toBe("400 INVALID_ARGUMENT");
    }
    expect(asked).toEqual([]);
    const expected = {
      moved: "500 INTERNAL",
      plain: "400 MALFORMED",
      denied: "500 INTERNAL",
      absent: "404 INVALID_ARGUMENT",
    };
    for (const [name, answer] of Object.entries(expected)) expect(await verdict(file(name))).toBe(answer);
    expect(elsewhere.requests).toEqual([]);
    expect(errors).toEqual([expect.stringMatching(/status 302/), expect.stringMatching(/status 403/)]);
  });

  test("drops its request to silent storage when the caller leaves", async () => {
    const [aborter, events] = [new AbortController(), []];
    const storage = await serve((_request, response) => {
      response.on("close", () => events.push("closed"));
      aborter.abort();
    });
    const { url: proxy } = await proxyWith({ files: new URL(storage), onError: (error) => events.push(error) });
    expect(await codeOf(fetchFile(halves, "7", { proxy, signal: aborter.signal }))).toBe("ABORTED");
    await vi.waitUntil(() => events.length, 30_000);
    expect(events).toEqual(["closed"]);
  });

  test("refuses a bad address", async () => {
    const bad = [
      "records",
      "file:///records",
      "https://jo:hush@bucket.example",
      null,
      7,
      {},
      { url: "https://a.example", token: "t" },
    ];
    for (const files of bad) expect(await codeOf(createProxy({ files }))).toBe("INVALID_ARGUMENT");
  });
});

describe("fallback", () => {
  const answering = (status, body) => serve((_request, response) => response.writeHead(status).end(body));

  test("opens the file here after each way in which a proxy can fail", async () => {
    const [short] = split(await transform(halves.transformKey, await seal("another")));
    const failures = [
      [await serve((request) => request.socket.destroy()), "CONNECTION"],
      [await serve(() => {}), "TIMEOUT", 50],
      [await answering(503), "BUSY"],
      [await answering(403), "DECLINED"],
      [await answering(200, "<html>"), "PEER_MISBEHAVED"],
      [await answering(200, short), expect.stringMatching(/INTEGRITY|PEER_MISBEHAVED/)],
      [
        await answering(422, '{"code":"NOT_SATISFIED","message":"no"}'),
        expect.stringMatching(/NOT_SATISFIED|PEER_MISBEHAVED/),
      ],
    ];
    for (const [proxy, code, timeout] of failures) {
      for (const holder of [key, halves]) {
        const fallback = vi.fn(() => true);
        expect(text(await decrypt(holder, sealed, { proxy, timeout, fallback }))).toBe("the record");
        expect(fallback.mock.calls).toEqual([[expect.objectContaining({ code })]]);
      }
    }
  });

  test("serves every reader, and only by the caller's choice", async () => {
    const proxy = await answering(503);
    expect((await openFile(key, sealed, { proxy, fallback: true })).size).toBe(10);
    expect(text(await decrypt(key, await rewrap(key, sealed, "nurse", { proxy, fallback: true })))).toBe("the record");
    for (const fallback of [undefined, false, () => false, async () => "yes"]) {
      expect(await codeOf(decrypt(key, sealed, { proxy, fallback }))).toBe("BUSY");
    }
  });

  test("is not used when the proxy works, the key does not fit or the caller has left", async () => {
    const [fallback, aborter] = [vi.fn(() => true), new AbortController()];
    const { url: proxy } = await proxyWith();
    await decrypt(key, sealed, { proxy, fallback });
    expect(await codeOf(decrypt(await authority.issue(["porter"]), sealed, { proxy, fallback }))).toBe("NOT_SATISFIED");
    const leaving = { proxy: await serve(() => aborter.abort()), fallback, signal: aborter.signal };
    expect(await codeOf(decrypt(key, sealed, leaving))).toBe("ABORTED");
    expect(fallback).not.toHaveBeenCalled();
  });

  test("opens no changed file, and is no way round the withdrawal of a mediated key", async () => {
    const options = { proxy: await answering(403), fallback: true };
    const changed = flipped(sealed, split(sealed)[0].length - 1);
    for (const holder of [key, halves]) expect(await codeOf(decrypt(holder, changed, options))).toBe("INTEGRITY");
    expect(await codeOf(decrypt(halves.retrievalKey, sealed, options))).toBe("INVALID_ARGUMENT");
    expect(await codeOf(decrypt(key, sealed, { fallback: true }))).toBe("INVALID_ARGUMENT");
    expect(await codeOf(decrypt(key, sealed, { ...options, fallback: "local" }))).toBe("INVALID_ARGUMENT");
  });
});
