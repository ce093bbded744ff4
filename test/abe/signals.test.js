import { setTimeout as sleep } from "node:timers/promises";
import { connect, Issuer, prepareLogin } from "abke";
import {
  decrypt,
  decryptStream,
  encrypt,
  encryptStream,
  fetchFile,
  fetchFileStream,
  inspect,
  rewrap,
  rewrapStream,
  transform,
  transformStream,
} from "abke/abe";
import { startWorkerProxy } from "abke/server";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { clinic, LONG_POLICY, proxyWith, serve, text } from "../proxy/support.js";
import { codeOf, collect, streamOf } from "../support/streams.js";

let authority, key, halves, seal, sealed;
beforeAll(async () => {
  ({ authority, key, halves, seal, sealed } = await clinic());
});

describe("the code of a call that its signal ends", () => {
  const through = (stream) => collect(streamOf(sealed).pipeThrough(stream));
  const silentServer = () => serve(() => {});

  async function codesOf(call) {
    const timedOut = AbortSignal.timeout(0);
    await vi.waitUntil(() => timedOut.aborted);
    const codes = [];
    for (const signal of [AbortSignal.abort(), timedOut]) {
      const error = await call({ signal }).catch((error) => error);
      expect(error.cause).toBe(signal.reason);
      codes.push(error.code);
    }
    return codes;
  }

  test.each(
    Object.entries({
      encrypt: (options) => encrypt(key.publicKey, "nurse", "", options),
      decrypt: (options) => decrypt(key, sealed, options),
      rewrap: (options) => rewrap(key, sealed, "nurse", options),
      transform: (options) => transform(halves.transformKey, sealed, options),
      inspect: (options) => inspect(sealed, options),
      fetchFile: async (options) => fetchFile(key, "a", { proxy: await silentServer(), ...options }),
      encryptStream: (options) => through(encryptStream(key.publicKey, "nurse", options)),
      decryptStream: (options) => through(decryptStream(key, options)),
      rewrapStream: (options) => through(rewrapStream(key, "nurse", options)),
      transformStream: (options) => through(transformStream(halves.transformKey, options)),
      fetchFileStream: async (options) =>
        collect(fetchFileStream(key, "a", { proxy: await silentServer(), ...options })),
    }),
  )("%s tells a timeout from an abort", async (_, call) => {
    expect(await codesOf(call)).toEqual(["ABORTED", "TIMEOUT"]);
  });

  test("a login calls both an abort, and only its timeout option a timeout", async () => {
    const issuer = await Issuer.create({ name: "club", schema: { member: "flag" } });
    const credentials = [await issuer.issue({ member: true })];
    const url = (await silentServer()).replace("http", "ws");
    const approve = () => true;
    for (const call of [
      (options) => connect(url, { credentials, approve, ...options }),
      async (options) => (await prepareLogin({ credentials })).connect(url, { approve, ...options }),
    ]) {
      expect(await codesOf(call)).toEqual(["ABORTED", "ABORTED"]);
      expect(await codeOf(call({ timeout: 1 }))).toBe("TIMEOUT");
    }
  });
});

describe("a signal stops the work", () => {
  let long, manyFlags;
  beforeAll(async () => {
    long = await seal("the record", undefined, LONG_POLICY);
    manyFlags = await authority.issue(["nurse", ...Array.from({ length: 1000 }, (_, index) => `a${index}`)]);
  });

  /** Work on this thread goes on by `setImmediate`. This aborts at the second pause, and counts the pauses after it. */
  async function pausesAfterAbort(call) {
    const controller = new AbortController();
    const { setImmediate } = globalThis;
    let pauses = 0;
    const spy = vi.spyOn(globalThis, "setImmediate").mockImplementation((...given) => {
      if (++pauses === 2) controller.abort();
      return setImmediate(...given);
    });
    onTestFinished(() => spy.mockRestore());
    expect(await codeOf(call({ signal: controller.signal }))).toBe("ABORTED");
    for (let turn = 0; turn < 5; turn++) await sleep(1);
    return pauses - 2;
  }

  test.each(
    Object.entries({
      encrypt: (options) => encrypt(key.publicKey, LONG_POLICY, "", options),
      decrypt: (options) => decrypt(key, long, options),
      rewrap: (options) => rewrap(key, sealed, LONG_POLICY, options),
      transform: (options) => transform(halves.transformKey, long, options),
      "splitting a key": async (options) => fetchFile(manyFlags, "a", { proxy: await serve(() => {}), ...options }),
    }),
  )("%s", async (_, call) => {
    expect(await pausesAfterAbort(call)).toBe(0);
    expect(text(await decrypt(key, sealed))).toBe("the record");
  });

  test("a call that is aborted while it splits a key does not fail the calls that waited for it", async () => {
    const { url: proxy } = await proxyWith({ files: () => sealed });
    const [fresh, controller] = [await authority.issue(["nurse"]), new AbortController()];
    const calls = [fetchFile(fresh, "a", { proxy, signal: controller.signal }), fetchFile(fresh, "a", { proxy })];
    controller.abort();
    expect(await Promise.all(calls.map(codeOf))).toEqual(["ABORTED", "no error"]);
  });

  test("a worker proxy's job", async () => {
    const proxy = await startWorkerProxy();
    onTestFinished(() => proxy.close());
    await decrypt(halves, sealed, { proxy });
    const [job, controller] = [vi.spyOn(proxy, "transform"), new AbortController()];
    const call = codeOf(decrypt(halves, long, { proxy, signal: controller.signal }));
    while (!job.mock.calls.length) await sleep(1);
    controller.abort();
    expect([await call, await codeOf(job.mock.results[0].value)]).toEqual(["ABORTED", "ABORTED"]);
  });
});
