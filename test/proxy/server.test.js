import { once } from "node:events";
import { createReadStream } from "node:fs";
import { connect } from "node:net";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { AbkeError, Authority, decrypt, fetchFile } from "abke/abe";
import { createProxy } from "abke/server";
import express from "express";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Jobs } from "../../dist/server/proxy/jobs.js";
import { codeOf, flipped, join, noise, split, stalls, streamOf } from "../support/streams.js";
import { clinic, LONG_POLICY, proxyWith, routes, serve, text, verdict } from "./support.js";

let key, halves, seal, sealed, header;
beforeAll(async () => {
  ({ key, halves, seal, sealed, header } = await clinic());
});

/** A proxy that has the nurse's transform key. */
async function ready(options) {
  const proxy = await proxyWith(options);
  const api = routes(proxy.url, halves.transformKey);
  expect(await verdict(api.upload())).toBe("204");
  return { ...proxy, ...api };
}

function socketTo(url) {
  return connect(new URL(url).port, "127.0.0.1").on("error", () => {});
}

const silentBody = () => new ReadableStream({ start: (controller) => controller.enqueue(Uint8Array.of(97)) });

test("a bad key, header or method gets a 4xx and a code, and the proxy goes on", async () => {
  const onError = vi.fn();
  const { url, upload, transform, file } = await ready({ workers: 1, onError });
  const other = await Authority.create();
  const cases = [
    [() => fetch(url), "404 INVALID_ARGUMENT"],
    [() => fetch(`${url}/v1/keys/%`), "404 INVALID_ARGUMENT"],
    [() => transform(header, { method: "DELETE" }), "405 INVALID_ARGUMENT"],
    [() => transform(header, { headers: { "content-type": "text/plain" } }), "415 INVALID_ARGUMENT"],
    [() => upload(noise(100)), "400 MALFORMED"],
    [() => upload(new Uint8Array()), "400 MALFORMED"],
    [() => upload(flipped(halves.transformKey.toBytes(), 60)), "400 MALFORMED"],
    [() => upload(halves.retrievalKey.toBytes()), "400 MALFORMED"],
    [() => transform(noise(100)), "400 MALFORMED"],
    [() => transform(header.subarray(0, -1)), "400 MALFORMED"],
    [() => transform(sealed), "400 MALFORMED"],
    [() => transform(flipped(header, -40)), "400 MALFORMED"],
    [() => transform(flipped(header, 4, 2)), "400 UNSUPPORTED_VERSION"],
    [() => transform(flipped(header, 14)), "422 WRONG_AUTHORITY"],
    [async () => transform(split(await seal("x", {}, "doctor"))[0]), "422 NOT_SATISFIED"],
    [
      async () => routes(url, (await (await other.issue(["a"])).outsource()).transformKey).transform(header),
      "409 UNKNOWN_KEY",
    ],
    [() => file("record"), "404 INVALID_ARGUMENT"],
  ];
  for (const [send, expected] of cases) expect(await verdict(send()), String(send)).toBe(expected);
  expect(await verdict(transform(header))).toBe("200");
  expect(onError).not.toHaveBeenCalled();
});

test("a key cannot be uploaded under another key's id", async () => {
  const { url } = await proxyWith();
  const victim = routes(url, halves.transformKey);
  expect(await verdict(victim.upload((await key.outsource()).transformKey.toBytes()))).toBe("400 INVALID_ARGUMENT");
  expect(await verdict(victim.transform(header))).toBe("409 UNKNOWN_KEY");
});

test("bad options and a taken port are refused", async () => {
  const bad = [
    { prot: 0 },
    { port: "80" },
    { host: "127.0.0.1" },
    { path: "abe" },
    { authorize: true },
    { limits: { jobs: 0 } },
    { limits: { job: 1 } },
    ...["app.example", "localhost:5173", "null", "file:///", "file://host", "tauri://", "tauri://a/b", "tauri://*"].map(
      (origin) => ({ cors: { origins: [origin] } }),
    ),
    { cors: { origins: ["https://app.example/page"] } },
    { cors: { headers: ["a\r\nb"] } },
  ];
  expect(await Promise.all(bad.map((options) => codeOf(createProxy(options))))).toEqual(
    bad.map(() => "INVALID_ARGUMENT"),
  );
  const { url } = await proxyWith();
  expect(await codeOf(createProxy({ port: Number(new URL(url).port) }))).toBe("CONNECTION");
});

describe("limits", () => {
  test("keyBytes and headerBytes hold at their edge, with or without a stated length", async () => {
    const stored = halves.transformKey.toBytes();
    const { upload, transform } = await ready({ limits: { keyBytes: stored.length, headerBytes: header.length } });
    expect(await verdict(transform(streamOf(header, [7])))).toBe("200");
    for (const [send, body] of [
      [upload, stored],
      [transform, header],
    ]) {
      const longer = join(body, Uint8Array.of(0));
      expect(await verdict(send(longer))).toBe("413 LIMIT_EXCEEDED");
      expect(await verdict(send(streamOf(longer, [50])))).toBe("413 LIMIT_EXCEEDED");
    }
    expect(await verdict(upload(noise(4 * 2 ** 20)))).toBe("413 LIMIT_EXCEEDED");
  });

  test("a stated length past the limit is refused before its body comes, and that body is cut off", async () => {
    const { url } = await proxyWith();
    const socket = socketTo(url);
    const head = "Host: x\r\nContent-Type: application/octet-stream\r\nContent-Length: 99999999";
    socket.write(`PUT /v1/keys/${halves.transformKey.id} HTTP/1.1\r\n${head}\r\n\r\n`);
    expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 413/);
    const dripping = setInterval(() => socket.write("x"), 100);
    await vi.waitUntil(() => socket.destroyed, 7000).finally(() => clearInterval(dripping));
  });

  test("headerBytes also bounds a stored file's header", async () => {
    const { file } = await ready({ files: () => sealed, limits: { headerBytes: header.length - 1 } });
    expect(await verdict(file("record"))).toBe("413 LIMIT_EXCEEDED");
  });

  test.each(["cachedKeys", "cacheBytes"])("%s drops the key that was used least recently", async (limit) => {
    const size = limit === "cacheBytes" ? halves.transformKey.toBytes().length : 1;
    const first = await ready({ limits: { [limit]: 2 * size } });
    const [second, third] = [await key.outsource(), await key.outsource()].map(({ transformKey }) =>
      routes(first.url, transformKey),
    );
    await second.upload();
    await first.upload();
    await verdict(first.transform(header));
    await third.upload();
    const verdicts = await Promise.all([first, second, third].map((api) => verdict(api.transform(header))));
    expect(verdicts).toEqual(["200", "409 UNKNOWN_KEY", "200"]);
  });

  test("the largest cachedKeys costs nothing until keys arrive", async () => {
    const { transform } = await ready({ limits: { cachedKeys: 2 ** 31 - 1 } });
    expect(await verdict(transform(header))).toBe("200");
  });

  test("limits are read from an object that inherits them", async () => {
    const proxy = await createProxy(Object.create({ port: 0, workers: 0, limits: { keyBytes: 1 } }));
    const answer = await verdict(routes(proxy.url, halves.transformKey).upload()).finally(() => proxy.close());
    expect(answer).toBe("413 LIMIT_EXCEEDED");
  });

  test("past requests it answers 503, and a client that leaves frees its place", async () => {
    const authorize = vi.fn(() => true);
    const { url, transform } = await ready({ authorize, limits: { requests: 1 } });
    const leaver = new AbortController();
    transform(silentBody(), { signal: leaver.signal }).catch(() => {});
    await vi.waitFor(() => expect(authorize).toHaveBeenCalledTimes(2));
    expect(await verdict(transform(header))).toBe("503 BUSY");
    expect(await codeOf(decrypt(halves, sealed, { proxy: url }))).toBe("BUSY");
    leaver.abort();
    await vi.waitFor(async () => expect(await verdict(transform(header))).toBe("200"), 5000);
  });

  test("a client that leaves frees the places of the requests that it pipelined", async () => {
    const authorize = vi.fn((_, { action }) => action !== "fetch" || new Promise(() => {}));
    const { url, transform } = await ready({ authorize, limits: { requests: 20 } });
    const request = `GET /v1/keys/${halves.transformKey.id}/file?name=a HTTP/1.1\r\nHost: x\r\n\r\n`;
    for (const round of [1, 2]) {
      const socket = socketTo(url);
      socket.write(request.repeat(19));
      await vi.waitFor(() => expect(authorize).toHaveBeenCalledTimes(20 * round), 5000);
      socket.destroy();
      expect(await verdict(transform(header))).toBe("200");
    }
  });

  test("past jobs it answers 503, and goes on", async () => {
    const waiting = [];
    const together = () => new Promise((go) => waiting.push(go) === 3 && waiting.map((start) => start(sealed)));
    const { file, transform } = await ready({ files: together, workers: 1, limits: { jobs: 2 } });
    const verdicts = await Promise.all(["a", "b", "c"].map((name) => verdict(file(name))));
    expect(verdicts.sort()).toEqual(["200", "200", "503 BUSY"]);
    expect(await verdict(transform(header))).toBe("200");
  });

  test("a waiting job whose client has left never runs", async () => {
    const jobs = new Jobs(0, 3);
    const [leaver, { signal }] = [new AbortController(), new AbortController()];
    const dropped = vi.fn();
    const all = [
      jobs.run(() => sleep(20, 1), signal),
      jobs.run(dropped, leaver.signal),
      jobs.run(async () => 3, signal),
    ];
    leaver.abort();
    expect((await Promise.allSettled(all)).map(({ value }) => value)).toEqual([1, undefined, 3]);
    expect(dropped).not.toHaveBeenCalled();
  });

  test.each([0, 1])("with %i workers, a job stops when its client leaves or its time runs out", async (workers) => {
    const [long] = split(await seal("", undefined, LONG_POLICY));
    const { transform } = await ready({ workers, limits: { jobs: 1 } });
    const run = vi.spyOn(Jobs.prototype, "run");
    onTestFinished(() => run.mockRestore());
    onTestFinished(() => vi.useRealTimers());

    for (const ending of ["leaves", "runs out"]) {
      const client = new AbortController();
      if (ending === "runs out") vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
      run.mockClear();
      const answer = verdict(transform(long, { signal: client.signal })).catch(() => "nothing");
      while (!run.mock.calls.length) await sleep(1);
      await sleep(5);
      if (ending === "leaves") client.abort();
      else vi.advanceTimersByTime(30_000);
      vi.useRealTimers();

      expect(await answer).toBe(ending === "leaves" ? "nothing" : "504 TIMEOUT");
      await expect(run.mock.results[0].value, ending).rejects.toThrow();
      expect(await verdict(transform(header))).toBe("200");
    }
  });

  test("timeout ends a slow body, a hook that hangs and a silent socket", async () => {
    const authorize = (_, { action }) => action !== "fetch" || new Promise(() => {});
    const { url } = await proxyWith({ authorize, limits: { timeout: 200 } });
    const { upload, file } = routes(url, halves.transformKey);
    expect(await verdict(upload(silentBody()))).toBe("408 TIMEOUT");
    expect(await verdict(file("record"))).toBe("504 TIMEOUT");
    await once(socketTo(url).resume(), "close");
  });

  test("a download keeps to its reader's pace, and timeout ends one that stalls", async () => {
    let pieces = 0;
    const piece = noise(2 ** 20);
    const stored = Readable.from(
      (function* () {
        for (yield header; pieces < 200; pieces++) yield piece;
      })(),
      { highWaterMark: 1 },
    );
    const { url } = await ready({ files: () => stored, limits: { timeout: 2000 } });
    const socket = socketTo(url).pause();
    socket.write(`GET /v1/keys/${halves.transformKey.id}/file?name=a HTTP/1.1\r\nHost: x\r\n\r\n`);
    await vi.waitFor(() => expect(stored.destroyed).toBe(true), 10_000);
    expect(pieces).toBeGreaterThan(0);
    expect(pieces).toBeLessThan(100);
    socket.destroy();
  });

  test("connections bounds the open sockets", async () => {
    const { url } = await proxyWith({ limits: { connections: 1 } });
    const first = socketTo(url).resume();
    await once(first, "connect");
    await once(socketTo(url).resume(), "close");
    expect(first.destroyed).toBe(false);
  });

  test("with the defaults, 100 decryptions at once succeed", async () => {
    const { url } = await proxyWith({ workers: 1 });
    const opened = await Promise.all(Array.from({ length: 100 }, () => decrypt(halves, sealed, { proxy: url })));
    expect(new Set(opened.map(text))).toEqual(new Set(["the record"]));
  });
});

describe("hooks", () => {
  test("authorize sees each action, and only true lets it through", async () => {
    const seen = [];
    const authorize = async ({ headers }, asked) =>
      seen.push(asked) && (headers.authorization === "Bearer ok" || "truthy");
    const { url } = await proxyWith({ authorize, files: () => sealed });
    const options = { proxy: url, headers: { authorization: "Bearer ok" } };
    expect(await verdict(routes(url, halves.transformKey).upload())).toBe("403 DECLINED");
    expect(text(await decrypt(halves, sealed, options))).toBe("the record");
    expect(await codeOf(decrypt(halves, sealed, { proxy: url }))).toBe("DECLINED");
    expect(await codeOf(fetchFile(halves, "a/b", { proxy: url }))).toBe("DECLINED");
    expect(seen.at(-1)).toEqual({ action: "fetch", keyId: halves.transformKey.id, name: "a/b" });
  });

  test.each(["authorize", "files"])("what %s throws goes to onError, and not to the client", async (hook) => {
    const thrown = new AbkeError("INVALID_ARGUMENT", "the database password is hunter2");
    const onError = vi.fn(() => Promise.reject(new Error("the log is full")));
    const fail = (_, asked) => asked.action === "upload" || Promise.reject(thrown);
    const { file } = await ready({ [hook]: fail, onError });
    const response = await file("record");
    expect([response.status, (await response.text()).includes("hunter2")]).toEqual([500, false]);
    expect(onError.mock.calls.map(([error]) => error.cause)).toEqual([thrown]);
  });

  test("files never sees a name that could leave a folder or be a URL", async () => {
    const files = vi.fn(() => sealed);
    const { url, file } = await ready({ files });
    const names = [
      ...["", "../a", "a/../b", "/a", "a\\b", "a\0", "scheme://a", "x".repeat(1025)],
      ...["%2e%2e/x", ".%2E/x", "%2e/x", "..%2fx", "a%2f..%5cx", "%252e%252e/x", "%2fetc", "..%00"],
      ...["..?x", "..#x", "..;/x", " ../x", ".. ", " /x"],
      ...["http:host.example", " HTTPS:/host.example", "file:/etc/x", "data:,x", "C:/x", "c|/x", "C:../x"],
    ];
    for (const name of names) {
      expect(await verdict(file(name)), name).toBe("400 INVALID_ARGUMENT");
      await expect(fetchFile(halves, name, { proxy: url }), name).rejects.toThrow(/^A file's name/);
    }
    expect(files).not.toHaveBeenCalled();
  });

  test("files gets an ordinary name as it was written", async () => {
    const files = vi.fn(() => sealed);
    const { url } = await ready({ files });
    const names = [
      "100%.pdf",
      "ward 3/Zoë & co+?#%.abe",
      "a%20b",
      "%ff",
      "https%3A%2F%2Fa",
      "user:42",
      "..a/b..",
      "\uFFFD",
    ];
    for (const name of names) expect(text(await fetchFile(halves, name, { proxy: url })), name).toBe("the record");
    expect(files.mock.calls.map(([name]) => name)).toEqual(names);
  });

  test("a query that is not one name in UTF-8 reaches no hook", async () => {
    const authorize = vi.fn(() => true);
    const { url } = await ready({ authorize, files: () => sealed });
    const route = `/v1/keys/${halves.transformKey.id}/file`;
    authorize.mockClear();
    for (const query of ["", "?name=%ff", "?name=caf%e9", "?name=%c0%ae", "?name=%ed%a0%80", "?name=a&name=b"]) {
      expect(await verdict(fetch(url + route + query)), query).toBe("400 INVALID_ARGUMENT");
    }
    const socket = socketTo(url).end(`GET ${route}?name=caf\xe9 HTTP/1.1\r\nHost: x\r\n\r\n`, "latin1");
    expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 400/);
    expect(authorize).not.toHaveBeenCalled();
    expect(await verdict(fetch(`${url}${route}?name=100%.pdf`))).toBe("200");
    expect(authorize.mock.calls[0][1].name).toBe("100%.pdf");
  });

  test("a file that is missing or not encrypted is not sent", async () => {
    const stored = {
      plain: () => Buffer.from("top secret notes"),
      gone: () => createReadStream(new URL("gone", import.meta.url)),
    };
    const { file } = await ready({ files: (name) => stored[name]?.() });
    const verdicts = await Promise.all(["plain", "gone", "unknown"].map((name) => verdict(file(name))));
    expect(verdicts).toEqual(["400 MALFORMED", "404 INVALID_ARGUMENT", "404 INVALID_ARGUMENT"]);
  });
});

describe("CORS", () => {
  async function preflight(options, origin) {
    const { url } = await proxyWith(options);
    const { headers } = await routes(url, halves.transformKey).transform(undefined, {
      method: "OPTIONS",
      headers: { origin },
    });
    return headers;
  }

  test.each([
    [undefined, "http://localhost:5173", true],
    [undefined, "http://localhost.example", false],
    [["https://App.example/"], "https://app.example", true],
    [["https://app.example"], "http://app.example", false],
    [["https://app.example"], "http://localhost:5173", false],
    [["chrome-extension://abcdef"], "chrome-extension://abcdef", true],
    [["chrome-extension://abcdef"], "chrome-extension://other", false],
    [["capacitor://localhost/"], "capacitor://localhost", true],
    [["safari-web-extension://AB-12"], "safari-web-extension://ab-12", true],
    [["tauri://localhost"], "tauri://localhost", true],
    [["tauri://localhost"], "capacitor://localhost", false],
    [["tauri://localhost"], "null", false],
    [undefined, "null", false],
    ["*", "https://any.example", true],
  ])("with origins %j, %s is allowed: %s", async (origins, origin, allowed) => {
    const headers = await preflight({ cors: { origins, headers: ["x-tenant"] } }, origin);
    expect(headers.get("access-control-allow-origin")).toBe(allowed ? origin : null);
    expect(headers.get("access-control-allow-headers")).toBe(allowed ? "authorization, content-type, x-tenant" : null);
  });

  test("a page can read a refusal", async () => {
    const { url } = await proxyWith({ cors: { origins: "*" } });
    const { headers } = await routes(url, halves.transformKey).file("a", {
      headers: { origin: "https://app.example" },
    });
    expect(headers.get("access-control-allow-origin")).toBe("https://app.example");
  });
});

describe("as a handler", () => {
  test("it serves under a path of a plain server", async () => {
    const { handler, url } = await proxyWith({ port: undefined, path: "/abe" });
    const base = await serve((request, response) => handler(request, response, () => response.end("ours")));
    expect(url).toBeUndefined();
    expect(text(await decrypt(key, sealed, { proxy: `${base}/abe/` }))).toBe("the record");
    expect(await (await fetch(`${base}/other`)).text()).toBe("ours");
  });

  test.each(["json", "raw"])("it serves in Express, behind the %s body parser", async (parser) => {
    const { handler } = await proxyWith({ port: undefined });
    const base = await serve(express().use(express[parser]()).use("/abe", handler));
    expect(text(await decrypt(key, sealed, { proxy: `${base}/abe` }))).toBe("the record");
  });
});

test("close lets a request finish, then frees the port", async () => {
  let release;
  const files = vi.fn(() => new Promise((resolve) => (release = resolve)));
  const { url, file, close } = await ready({ files });
  const fetching = verdict(file("record"));
  await vi.waitFor(() => expect(files).toHaveBeenCalled());
  const closing = close({ timeout: 60_000 });
  expect(await stalls(closing)).toBe(true);
  release(sealed);
  expect(await fetching).toBe("200");
  await closing;
  expect(await codeOf(decrypt(halves, sealed, { proxy: url }))).toBe("CONNECTION");
});
