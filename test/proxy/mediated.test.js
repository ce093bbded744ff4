import { once } from "node:events";
import { request as httpRequest } from "node:http";
import {
  Authority,
  decrypt,
  decryptStream,
  encrypt,
  fetchFile,
  fetchFileStream,
  reencrypt,
  rewrap,
  transform,
} from "abke/abe";
import { createProxy, startWorkerProxy } from "abke/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { fileOf, partsOfFile, refusal } from "../abe/revisions-support.js";
import { codeOf, collect, flipped, split, streamOf } from "../support/streams.js";
import { clinic, proxyWith, routes, serve, text, verdict } from "./support.js";

const { authority, key, halves, seal, sealed, header } = await clinic();
const { transformKey, retrievalKey } = halves;
const successor = await Authority.create();
const newer = await (await successor.issue(["nurse"])).outsource();
const files = {
  old: sealed,
  new: await encrypt(successor.publicKey, "nurse", "the record"),
  both: await seal("the record", { also: [{ publicKey: successor.publicKey, policy: "nurse" }] }),
  closed: await seal("the record", {}, "doctor"),
};
const BYTES = { "content-type": "application/octet-stream" };

/** A proxy whose hook gives Jo whatever `granted.keys` is at the time. */
async function mediator(keys, more) {
  const granted = { keys };
  const transformKeys = async ({ headers }) => (headers.authorization === "jo" ? granted.keys : undefined);
  const { url } = await proxyWith({ transformKeys, files: (name) => files[name], ...more });
  return { granted, url, options: { proxy: url, headers: { authorization: "jo" } } };
}

const READERS = {
  decrypt: (keys, name, options) => decrypt(keys, files[name], options),
  decryptStream: (keys, name, options) => collect(streamOf(files[name]).pipeThrough(decryptStream(keys, options))),
  fetchFile,
  fetchFileStream: (keys, name, options) => collect(fetchFileStream(keys, name, options)),
  rewrap: async (keys, name, options) =>
    decrypt(authority, await rewrap(keys, files[name], "a", { ...options, to: authority.publicKey, also: [] })),
  reencrypt: async (keys, name, options) =>
    decrypt(authority, await reencrypt(keys, files[name], "a", { ...options, to: authority.publicKey, also: [] })),
};

describe.for(Object.keys(READERS))("%s", (reader) => {
  const read = READERS[reader];

  test("takes a mediated key, until the hook stops giving it", async () => {
    const { granted, url, options } = await mediator(transformKey);
    expect(text(await read(retrievalKey, "old", options))).toBe("the record");
    await expect(read(retrievalKey, "closed", options)).rejects.toMatchObject({
      code: "NOT_SATISFIED",
      missing: ["doctor"],
    });
    expect(await codeOf(read(retrievalKey, "new", options))).toBe("WRONG_AUTHORITY");
    expect(await codeOf(read(retrievalKey, "old", { proxy: url }))).toBe("DECLINED");
    for (granted.keys of [undefined, null, []])
      expect(await codeOf(read(retrievalKey, "old", options))).toBe("DECLINED");
  });

  test("takes a list during a rotation, and gets only answers that it can finish", async () => {
    const { granted, options } = await mediator([transformKey, newer.transformKey]);
    const both = [newer.retrievalKey, retrievalKey];
    for (const name of ["old", "new", "both"]) expect(text(await read(both, name, options))).toBe("the record");
    expect(text(await read(newer.retrievalKey, "both", options))).toBe("the record");
    granted.keys = [newer.transformKey];
    expect(await codeOf(read(both, "old", options))).toBe("DECLINED");
    expect(await codeOf(read(retrievalKey, "both", options))).toBe("DECLINED");
    expect(text(await read(both, "both", options))).toBe("the record");
  });

  test("takes a list of whole keys with a proxy that takes uploads", async () => {
    const { url } = await proxyWith({ files: (name) => files[name] });
    expect(text(await read([newer, key], "old", { proxy: url }))).toBe("the record");
    expect(await refusal(read(retrievalKey, "old", { proxy: url }))).toMatch(/^INVALID_ARGUMENT: .*no mediated keys/);
  });
});

describe("a leaver", () => {
  test("can neither upload the transform key, nor ask for it by its id", async () => {
    const { url, options } = await mediator(transformKey);
    await decrypt(retrievalKey, sealed, options);
    const byId = routes(url, transformKey);
    for (const asking of [byId.upload(), byId.transform(header), byId.file("old")]) {
      expect(await verdict(asking)).toBe("403 DECLINED");
    }
    expect(await codeOf(decrypt(halves, sealed, options))).toBe("DECLINED");
  });

  test("gains nothing from a request that was begun before the withdrawal", async () => {
    const admitted = vi.fn(() => true);
    const { granted, url } = await mediator(transformKey, { authorize: admitted });
    const held = httpRequest(`${url}/v1/transform`, { method: "POST", headers: { ...BYTES, authorization: "jo" } });
    held.write(header.subarray(0, -1));
    await expect.poll(() => admitted.mock.calls.length).toBe(1);
    expect(admitted.mock.calls[0][1]).toEqual({ action: "transform", keyId: "" });
    granted.keys = undefined;
    const [response] = await once(held.end(header.subarray(-1)), "response");
    expect(response.resume().statusCode).toBe(403);
  });

  test("does not learn which files there are", async () => {
    const lookUp = vi.fn();
    const { options } = await mediator(undefined, { files: lookUp });
    expect(await codeOf(fetchFile(retrievalKey, "anything", options))).toBe("DECLINED");
    expect(lookUp).not.toHaveBeenCalled();
  });
});

test("a holder with the long header checks its MAC, which the proxy cannot", async () => {
  const { options } = await mediator(transformKey);
  const parts = partsOfFile(files.both);
  const [own, other] = parts.stanzas;
  const changed = fileOf({ ...parts, stanzas: [own, { ...other, wrapping: flipped(other.wrapping, -1) }] });
  expect(await refusal(decrypt(retrievalKey, changed, options))).toMatch(/^INTEGRITY: The file's header was changed/);
});

test("a proxy that answers for another file, or with another's key, is caught", async () => {
  const [another] = split(await transform(transformKey, await seal("another record")));
  const cheat = await serve((request, response) => request.resume().on("end", () => response.end(another)));
  expect(await refusal(decrypt(retrievalKey, sealed, { proxy: cheat }))).toMatch(/^INTEGRITY: The short header/);
  const { options } = await mediator((await key.outsource()).transformKey);
  expect(await refusal(decrypt(retrievalKey, sealed, options))).toMatch(/^INTEGRITY: The short header/);
});

test("a whole key beside a mediated one is used locally", async () => {
  const { options } = await mediator(transformKey);
  for (const name of ["old", "new"])
    expect(text(await decrypt([retrievalKey, successor], files[name], options))).toBe("the record");
  expect(await codeOf(fetchFile([retrievalKey, key], "old", options))).toBe("INVALID_ARGUMENT");
});

test("a retrieval key needs to for a new policy, and a proxy that is no worker", async () => {
  const { options } = await mediator(transformKey);
  expect(await refusal(rewrap(retrievalKey, sealed, "a", options))).toMatch(/^INVALID_ARGUMENT: .*`to`/);
  const short = await transform(transformKey, sealed);
  expect(await codeOf(reencrypt(retrievalKey, short, "a", { to: authority.publicKey }))).toBe("MALFORMED");
  const proxy = await startWorkerProxy();
  onTestFinished(() => proxy.close());
  expect(await codeOf(decrypt(retrievalKey, sealed, { proxy }))).toBe("INVALID_ARGUMENT");
});

test.for([
  ["throws", () => Promise.reject(new Error("the database's password"))],
  ["gives text", () => transformKey.toText()],
  ["gives a whole key", () => key],
  ["gives false", () => false],
  ["gives two keys of one authority", () => [transformKey, transformKey]],
])("a hook that %s is the operator's to hear of", async ([, transformKeys]) => {
  const onError = vi.fn();
  const { url } = await proxyWith({ transformKeys, onError });
  expect(await refusal(decrypt(retrievalKey, sealed, { proxy: url }))).toMatch(
    /^CONNECTION: .* status 500\. Try again later$/,
  );
  expect(onError.mock.calls).toMatchObject([[{ code: "INTERNAL", message: expect.stringContaining("transformKeys") }]]);
});

test("the routes check their method and query", async () => {
  const { url } = await mediator(transformKey);
  const ask = (route, method, body) =>
    verdict(fetch(`${url}/v1/${route}`, { method, body, headers: { ...BYTES, authorization: "jo" } }));
  expect(await ask("transform", "POST", header)).toBe("200");
  expect(await ask("transform", "POST", split(files.new)[0])).toBe("422 WRONG_AUTHORITY");
  expect(await ask("transform?authorities=zz", "POST", header)).toBe("400 INVALID_ARGUMENT");
  expect(await ask("transform", "GET")).toBe("405 INVALID_ARGUMENT");
  expect(await ask("file?name=../old", "GET")).toBe("400 INVALID_ARGUMENT");
  expect(await ask("files", "GET")).toBe("404 INVALID_ARGUMENT");
  expect(await codeOf(createProxy({ transformKeys: [transformKey] }))).toBe("INVALID_ARGUMENT");
});

test("a proxy with no mediated keys leaves those routes to its host", async () => {
  const { handler } = await proxyWith();
  const url = await serve((request, response) => handler(request, response, () => response.end("the host's")));
  expect(await (await fetch(`${url}/v1/file?name=a`)).text()).toBe("the host's");
});
