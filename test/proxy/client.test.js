import { once } from "node:events";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import {
  Authority,
  decrypt,
  decryptStream,
  fetchFile,
  fetchFileStream,
  startWorkerProxy as startInPage,
  transform,
} from "abke/abe";
import { startWorkerProxy } from "abke/server";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { WorkerProxy } from "../../dist/abe/outsourcing/worker-proxy.js";
import { here } from "../../dist/engine/runner.js";
import { CHUNK, codeOf, collect, flipped, join, noise, same, split, streamOf } from "../support/streams.js";
import { clinic, proxyWith, serve, text } from "./support.js";

let authority, key, halves, seal, sealed, header, short;
beforeAll(async () => {
  ({ authority, key, halves, seal, sealed, header } = await clinic());
  [short] = split(await transform(halves.transformKey, sealed));
});

/** A real proxy, and the list of what it has been asked. */
async function watched(options) {
  const actions = [];
  const { url } = await proxyWith({ authorize: (_, { action }) => actions.push(action) > 0, ...options });
  return { proxy: url, actions, uploads: () => actions.filter((action) => action === "upload").length };
}

const answering = (body, status = 200) => serve((_, response) => response.writeHead(status).end(body));

describe("sending a header", () => {
  test("a key is split once and uploaded once, however many calls start together", async () => {
    const { proxy, actions, uploads } = await watched();
    const fresh = await authority.issue(["doctor"]);
    const opened = await Promise.all(Array.from({ length: 8 }, () => decrypt(fresh, sealed, { proxy })));
    expect(opened.map(text)).toEqual(opened.map(() => "the record"));
    // Each split has an id of its own, so a second one would need a second upload.
    expect(uploads()).toBe(1);

    actions.length = 0;
    expect(
      text(await collect(streamOf(sealed, [9]).pipeThrough(decryptStream(fresh, { proxy: new URL(proxy) })))),
    ).toBe("the record");
    expect(actions).toEqual(["transform"]);
  });

  test("after an eviction the key is uploaded again", async () => {
    const { proxy, uploads } = await watched({ limits: { cachedKeys: 1 } });
    for (const holder of [key, halves, key]) expect(text(await decrypt(holder, sealed, { proxy }))).toBe("the record");
    expect(uploads()).toBe(3);
  });

  test("a call whose upload fails does not fail those that waited for it", async () => {
    const stuck = vi.fn(() => new Promise(() => {}));
    const { url: proxy } = await proxyWith({
      authorize: ({ headers }, { action }) => !(action === "upload" && headers.stuck) || stuck(),
    });
    const first = codeOf(decrypt(halves, sealed, { proxy, headers: { stuck: "yes" }, timeout: 1500 }));
    await vi.waitFor(() => expect(stuck).toHaveBeenCalled(), 5000);
    expect(text(await decrypt(halves, sealed, { proxy }))).toBe("the record");
    expect(await first).toBe("TIMEOUT");
  });

  test("the proxy gets the transform key and the header, and nothing else", async () => {
    const bodies = [];
    const proxy = await serve(async (request, response) => {
      bodies.push(new Uint8Array(await buffer(request)));
      response.writeHead([409, 204, 200][bodies.length - 1]).end(bodies.length === 3 ? short : undefined);
    });
    expect(text(await decrypt(halves, sealed, { proxy }))).toBe("the record");
    expect(bodies).toEqual([header, halves.transformKey.toBytes(), header]);
  });

  test("a key that does not fit is refused without a word to the proxy", async () => {
    const { proxy, actions } = await watched();
    const forDoctors = await seal("x", {}, "doctor");
    expect(await codeOf(decrypt(key, forDoctors, { proxy }))).toBe("NOT_SATISFIED");
    expect(await codeOf(decrypt(await (await Authority.create()).issue(["nurse"]), sealed, { proxy }))).toBe(
      "WRONG_AUTHORITY",
    );
    expect(actions).toEqual([]);
    await expect(decrypt(halves, forDoctors, { proxy })).rejects.toMatchObject({
      code: "NOT_SATISFIED",
      missing: ["doctor"],
    });
  });

  test("timeout and headers with no proxy's address get one warning, and the call goes on", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    await decrypt(key, sealed, { proxy: (await watched()).proxy, timeout: 30_000, headers: {} });
    await decrypt(key, sealed, { timeout: undefined, headers: undefined });
    expect(warn).not.toHaveBeenCalled();
    for (const options of [{ timeout: 1 }, { proxy: undefined, headers: { authorization: "hunter2" } }]) {
      expect(text(await decrypt(key, sealed, options))).toBe("the record");
    }
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/timeout and headers.*use signal/)]]);
  });

  test("headers are read from options that inherit them", async () => {
    const { url: proxy } = await proxyWith({ authorize: ({ headers }) => headers.pass === "ok", files: () => sealed });
    const options = Object.create({ proxy, headers: { pass: "ok" } });
    expect(text(await decrypt(halves, sealed, options))).toBe("the record");
    expect(text(await fetchFile(halves, "a", options))).toBe("the record");
  });

  test("bad options are refused, and no error repeats a secret", async () => {
    const { proxy } = await watched();
    const calls = [
      decrypt(authority, sealed, { proxy }),
      decrypt(halves.retrievalKey, sealed, { proxy }),
      decrypt(halves, sealed),
      ...["", "not a url", "data:,", 7, null, proxy.replace("//", "//jo:hunter2@"), `${proxy}?token=hunter2`].map(
        (bad) => decrypt(key, sealed, { proxy: bad }),
      ),
      decrypt(key, sealed, { proxy, timeout: 0 }),
      decrypt(key, sealed, { proxy, headers: { authorization: "hunter2\nx" } }),
      fetchFile(key, "a"),
      fetchFile(key, "../a", { proxy }),
    ];
    for (const { reason } of await Promise.allSettled(calls)) {
      expect(reason.code).toBe("INVALID_ARGUMENT");
      expect(`${reason.message} ${reason.cause}`).not.toContain("hunter2");
    }
  });
});

describe("a cheating proxy", () => {
  const CAUGHT = ["INTEGRITY", "MALFORMED", "PEER_MISBEHAVED", "WRONG_AUTHORITY"];

  test("is caught when it changes any field of its answer", async () => {
    let answer;
    const proxy = await serve((_, response) => response.end(answer));
    for (let index = 0; index < short.length; index += index < 16 ? 1 : 13) {
      answer = flipped(short, index);
      expect(CAUGHT, `byte ${index}`).toContain(await codeOf(decrypt(halves, sealed, { proxy })));
    }
  });

  test("is caught when it answers for another file", async () => {
    const other = await transform(halves.transformKey, await seal("another record", { aad: "other" }));
    const spliced = join(header, split(other)[1]);
    expect(CAUGHT).toContain(
      await codeOf(decrypt(halves, spliced, { proxy: await answering(split(other)[0]), aad: "other" })),
    );
    const proxy = await answering(other);
    expect(text(await fetchFile(halves, "other", { proxy, aad: "other" }))).toBe("another record");
    expect(await codeOf(fetchFile(halves, "wanted", { proxy, aad: "wanted" }))).toBe("INTEGRITY");
  });

  test("is caught when its answer is not one short header", async () => {
    const huge = join(short.subarray(0, 9), Uint8Array.of(0, 1, 0, 0), noise(70_000));
    for (const body of ["", "<html>", header, short.subarray(0, -1), join(short, Uint8Array.of(0)), huge]) {
      expect(await codeOf(decrypt(halves, sealed, { proxy: await answering(body) }))).toBe("PEER_MISBEHAVED");
    }
  });

  test("is caught when it refuses a key that fits", async () => {
    const proxy = await answering(JSON.stringify({ code: "NOT_SATISFIED", message: "no" }), 422);
    expect(await codeOf(decrypt(key, sealed, { proxy }))).toBe("PEER_MISBEHAVED");
  });

  test.each([200, 400])("cannot make the client read a long answer of status %i", async (status) => {
    let sent = 0;
    const proxy = await serve(async (_, response) => {
      response.writeHead(status).write(short);
      for (const piece = noise(2 ** 20); sent < 200; sent++) if (!response.write(piece)) await once(response, "drain");
      response.end();
    });
    expect(await codeOf(decrypt(halves, sealed, { proxy }))).toBe(status === 200 ? "PEER_MISBEHAVED" : "CONNECTION");
    expect(sent).toBeLessThan(100);
  });

  test("cannot send the client elsewhere", async () => {
    const elsewhere = vi.fn((_, response) => response.end(short));
    const location = await serve(elsewhere);
    const proxy = await serve((_, response) => response.writeHead(307, { location }).end());
    await expect(decrypt(halves, sealed, { proxy })).rejects.toMatchObject({
      code: "CONNECTION",
      message: expect.stringContaining("redirect"),
    });
    expect(elsewhere).not.toHaveBeenCalled();
  });

  test("cannot keep the client uploading", async () => {
    let requests = 0;
    const proxy = await serve(({ method }, response) =>
      response.writeHead(++requests > 20 ? 500 : method === "PUT" ? 204 : 409).end(),
    );
    expect(await codeOf(decrypt(halves, sealed, { proxy }))).toBe("BUSY");
    expect(requests).toBe(7);
  });

  test("cannot put control characters or a code of its own in an error", async () => {
    const refusal = (code) =>
      answering(JSON.stringify({ code, message: `\x1b[2J\n${"x".repeat(5000)}`, missing: ["\x07", {}] }), 400);
    const error = await decrypt(halves, sealed, { proxy: await refusal("MALFORMED") }).catch((thrown) => thrown);
    expect(error.message + error.missing.join()).toMatch(/^\P{Cc}{1,600}$/u);
    expect(await codeOf(decrypt(halves, sealed, { proxy: await refusal("EXPIRED") }))).toBe("CONNECTION");
  });
});

describe("a dead or slow proxy", () => {
  test("gives CONNECTION when it hangs up, before its answer or within it", async () => {
    const before = await serve((request) => request.socket.destroy());
    const within = await serve((_, response) => response.write(short.subarray(0, 50), () => response.destroy()));
    for (const proxy of [before, within]) expect(await codeOf(decrypt(halves, sealed, { proxy }))).toBe("CONNECTION");
  });

  test.each([
    [502, "CONNECTION"],
    [504, "TIMEOUT"],
    [429, "BUSY"],
    [401, "DECLINED"],
  ])("behind a gateway, status %i gives %s", async (status, code) => {
    expect(await codeOf(decrypt(halves, sealed, { proxy: await answering("<html>", status) }))).toBe(code);
  });

  test("gives TIMEOUT when it is silent, or drips", async () => {
    const dripping = await serve((_, response) => {
      let sent = 0;
      const timer = setInterval(() => response.write(short.subarray(sent, ++sent)), 20);
      response.on("close", () => clearInterval(timer));
    });
    for (const proxy of [await serve(() => {}), dripping]) {
      expect(await codeOf(decrypt(halves, sealed, { proxy, timeout: 200 }))).toBe("TIMEOUT");
    }
  });

  test("a signal ends the call and its request", async () => {
    const controller = new AbortController();
    let closed;
    const proxy = await serve((_, response) => {
      closed = once(response, "close");
      controller.abort();
    });
    expect(await codeOf(decrypt(halves, sealed, { proxy, signal: controller.signal }))).toBe("ABORTED");
    await closed;
  });
});

describe("fetching by name", () => {
  const content = noise(5 * CHUNK + 1);
  let stored;
  beforeAll(async () => {
    stored = await seal(content, { aad: "scan" });
  });

  test("takes one request, whatever form the storage gives", async () => {
    const forms = {
      bytes: () => stored,
      blob: () => new Blob([stored]),
      web: () => streamOf(stored, [999]),
      node: () => Readable.from([stored]),
    };
    const { proxy, actions } = await watched({ files: async (name) => forms[name]?.() });
    expect(await codeOf(fetchFile(key, "unknown", { proxy }))).toBe("INVALID_ARGUMENT");
    actions.length = 0;
    for (const name of Object.keys(forms))
      expect(same(await fetchFile(key, name, { proxy, aad: "scan" }), content)).toBe(true);
    expect(same(await collect(fetchFileStream(key, "web", { proxy, aad: "scan" })), content)).toBe(true);
    expect(actions).toEqual(Array(5).fill("fetch"));
  });

  test("maxBytes holds at its edge", async () => {
    const { proxy } = await watched({ files: () => stored });
    const upTo = (maxBytes) => codeOf(fetchFile(halves, "scan", { proxy, aad: "scan", maxBytes }));
    expect([await upTo(content.length), await upTo(content.length - 1)]).toEqual(["no error", "LIMIT_EXCEEDED"]);
  });

  test("a download that stalls, breaks or ends early fails", async () => {
    const part = (await transform(halves.transformKey, stored)).subarray(0, 2 * CHUNK);
    const endings = {
      TIMEOUT: () => {},
      CONNECTION: (response) => response.destroy(),
      INTEGRITY: (response) => response.end(),
    };
    for (const [code, end] of Object.entries(endings)) {
      const proxy = await serve((_, response) => response.write(part, () => end(response)));
      expect(
        await codeOf(fetchFile(halves, "scan", { proxy, aad: "scan", timeout: code === "TIMEOUT" ? 500 : 30_000 })),
      ).toBe(code);
    }
  });

  test("cancelling the stream closes the stored file", async () => {
    const file = new Readable({ read() {} });
    file.push(stored.subarray(0, 2 * CHUNK));
    const { proxy } = await watched({ files: () => file });
    const reader = fetchFileStream(halves, "scan", { proxy, aad: "scan" }).getReader();
    expect((await reader.read()).value.length).toBe(CHUNK);
    await reader.cancel();
    await vi.waitFor(() => expect(file.destroyed).toBe(true), 5000);
  });
});

describe("self-outsourcing", () => {
  test("a worker thread does the pairings until it is closed", async () => {
    const proxy = await startWorkerProxy();
    for (const holder of [key, halves]) expect(text(await decrypt(holder, sealed, { proxy }))).toBe("the record");
    expect(await codeOf(proxy.close({ timeout: 1 }))).toBe("INVALID_ARGUMENT");
    await proxy.close();
    expect(await codeOf(decrypt(key, sealed, { proxy }))).toBe("INVALID_ARGUMENT");
  });

  test("the worker gets the transform key and the header, and nothing else", async () => {
    const call = vi.fn((...job) => here.call(...job));
    await decrypt(halves, sealed, { proxy: new WorkerProxy({ pick: () => ({ call }) }) });
    expect(call.mock.calls.map(([, input]) => input)).toEqual([{ key: halves.transformKey.toBytes(), header }]);
  });

  test("the browser's form says what to use in Node", async () => {
    expect(await codeOf(startInPage({ workers: 2 }))).toBe("INVALID_ARGUMENT");
    await expect(startInPage()).rejects.toMatchObject({
      code: "UNSUPPORTED_PLATFORM",
      message: expect.stringContaining("abke/server"),
    });
  });
});
