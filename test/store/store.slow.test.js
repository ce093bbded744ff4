import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import * as abke from "abke";
import { openStore } from "abke/store";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { lockQuickly } from "../support/locked.js";
import { hash } from "../support/meddler.js";

let browser;
let server;

beforeAll(async () => {
  server = createServer(async (request, response) => {
    const isScript = /^(\/[\w-]+)+(\.wasm)?\.js$/.test(request.url);
    response.setHeader("Content-Type", isScript ? "text/javascript" : "text/html");
    response.end(isScript ? await readFile(new URL(`../../dist${request.url}`, import.meta.url)) : "<!doctype html>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  browser = await launchBrowser();
});

afterAll(async () => {
  await browser?.close();
  server.close();
});

/** A tab whose globals are the package's exports, an open `store`, and some helpers. */
async function openTab(context) {
  if (!context) {
    context = await browser.newContext();
    onTestFinished(() => context.close());
  }
  const page = await context.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}`);
  // As text, since Vitest would rewrite these imports.
  await page.evaluate(`Promise.all(["", "/abe", "/store"].map((entry) => import(entry + "/index.js")))
    .then((modules) => void Object.assign(globalThis, ...modules))`);
  await page.evaluate(async () => {
    globalThis.store = await globalThis.openStore();
    globalThis.codeOf = (promise) => promise.then(String, (error) => error instanceof AbkeError && error.code);
    globalThis.settled = (request) =>
      new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
      });
    globalThis.raw = async (work) => {
      const database = await settled(indexedDB.open("abke/default"));
      const entries = database.transaction("entries", "readwrite").objectStore("entries");
      return settled(work(entries)).finally(() => database.close());
    };
  });
  return page;
}

test("every kind of object comes back whole in another tab", async () => {
  const first = await openTab();
  const written = await first.evaluate(async () => {
    const issuer = await Issuer.create({ name: "uni", schema: { student: "flag" } });
    const authority = await Authority.create();
    const key = await authority.issue(["nurse"]);
    const identity = await ServerIdentity.create();
    const objects = [issuer, authority, identity].flatMap((object) => [object, object.publicKey]);
    objects.push(await issuer.issue({ student: true }), key, ...Object.values(await key.outsource()));
    await Promise.all(objects.map((object) => store.set(object.constructor.name, object)));
    return Object.fromEntries(objects.map((object) => [object.constructor.name, object.toText()]));
  });
  expect(Object.keys(written)).toHaveLength(10);

  const second = await openTab(first.context());
  const read = await second.evaluate(async () => {
    const reading = (await store.names()).map(async (name) => [
      name,
      (await store.get(name, globalThis[name])).toText(),
    ]);
    return Object.fromEntries(await Promise.all(reading));
  });
  expect(read).toEqual(written);
});

test("only the store's own bytes skip the check of a credential's signatures", async () => {
  const issuer = await abke.Issuer.create({ name: "uni", schema: { student: "flag" } });
  const body = (await issuer.issue({ student: true })).toBytes().slice(0, -16);
  // The last secret no longer fits its element, which only verifying can tell.
  body[body.length - 1] ^= 1;
  const spoiled = [...body, ...hash("abke v1 checksum", [body], 16)];
  const outcomes = await (await openTab()).evaluate(async (spoiled) => {
    const { wrap } = await new Function("return import('/store/entry.js')")();
    const entry = await wrap("uni", Uint8Array.from(spoiled));
    await raw((entries) => entries.put(entry));
    const copying = { from: (bytes) => Credential.from(bytes.slice()) };
    return [await codeOf(store.get("uni", Credential)), await codeOf(store.get("uni", copying))];
  }, spoiled);
  expect(outcomes).toEqual(["[Credential]", "MALFORMED"]);
});

test("the database holds no plain bytes, and its keys cannot be exported", async () => {
  const found = await (await openTab()).evaluate(async () => {
    const authority = await Authority.create();
    await store.set("clinic", authority);
    const entry = await raw((entries) => entries.get("clinic"));
    return {
      fields: Object.keys(entry),
      plain: [...authority.toBytes()],
      wrapped: [...new Uint8Array(entry.wrapped)],
      exported: await crypto.subtle.exportKey("raw", entry.key).then(String, (error) => error.name),
    };
  });
  expect(found.fields).toEqual(["name", "key", "nonce", "wrapped"]);
  expect(found.exported).toBe("InvalidAccessError");
  for (let start = 0; start + 8 <= found.plain.length; start += 8) {
    expect(Buffer.from(found.wrapped).includes(Buffer.from(found.plain.slice(start, start + 8)))).toBe(false);
  }
});

test("calls take effect in order, and stores are separate", async () => {
  const found = await (await openTab()).evaluate(async () => {
    const [older, newer] = [await Authority.create(), await Authority.create()];
    const other = await globalThis.openStore("other");
    await other.set("kept", older);
    for (const name of ["b", "a", "gone"]) store.set(name, older);
    store.set("a", newer);
    store.delete("gone");
    const [names, replaced] = [await store.names(), (await store.get("a", Authority)).id === newer.id];
    await store.clear();
    return { names, replaced, cleared: await store.get("a", Authority), other: await other.names() };
  });
  expect(found).toEqual({ names: ["a", "b"], replaced: true, cleared: undefined, other: ["kept"] });
});

test("of two tabs that race to add, one wins each name, and both read the winner", async () => {
  const first = await openTab();
  const tabs = [first, await openTab(first.context())];
  const ids = await Promise.all(tabs.map((tab) => tab.evaluate("Authority.create().then((a) => (self.mine = a).id)")));
  const race = async () => {
    const results = [];
    for (const name of "abcdefgh") results.push([await store.add(name, mine), (await store.get(name, Authority)).id]);
    return results;
  };
  const [left, right] = await Promise.all(tabs.map((tab) => tab.evaluate(race)));
  expect(left).toHaveLength(8);
  for (const [index, [won, id]] of left.entries()) {
    expect(id).toBe(ids[won ? 0 : 1]);
    expect(right[index]).toEqual([!won, id]);
  }
});

test("bad calls and damaged entries get coded errors, and spoil nothing else", async () => {
  const codes = await (await openTab()).evaluate(async () => {
    const authority = await Authority.create();
    for (const name of ["good", "flipped"]) await store.set(name, authority);
    const [good, flipped] = [await raw((all) => all.get("good")), await raw((all) => all.get("flipped"))];
    new Uint8Array(flipped.wrapped)[20] ^= 1;
    for (const entry of [flipped, { ...good, name: "moved" }, { name: "bare" }]) await raw((all) => all.put(entry));
    (await settled(indexedDB.open("abke/newer", 2))).close();
    (await settled(indexedDB.open("abke/foreign", 1))).close();

    const each = (...promises) => Promise.all(promises.map(codeOf));
    return {
      arguments: await each(
        globalThis.openStore(""),
        store.set(7, authority),
        store.set("\ud800", authority),
        store.set("good", authority.toText()),
        store.add("new", null),
        store.get("good"),
        store.delete(),
      ),
      damage: await each(...["flipped", "moved", "bare"].map((name) => store.get(name, Authority))),
      others: await each(store.get("good", SecretKey), globalThis.openStore("newer"), globalThis.openStore("foreign")),
      after: await codeOf(store.get("good", Authority)),
    };
  });
  expect(codes).toEqual({
    arguments: Array(7).fill("INVALID_ARGUMENT"),
    damage: Array(3).fill("INTEGRITY"),
    others: ["MALFORMED", "UNSUPPORTED_VERSION", "MALFORMED"],
    after: "[Authority]",
  });
});

test("every call settles, however the browser fails", async () => {
  const codes = await (await openTab()).evaluate(async () => {
    const identity = await ServerIdentity.create();
    await store.set("me", identity);
    const real = Object.getOwnPropertyDescriptor(IDBRequest.prototype, "result");
    const fail = () => {
      throw new DOMException("Unable to deserialize data", "DataCloneError");
    };
    async function withResult(type, result, call) {
      const get = function () {
        return this.constructor === type ? result() : real.get.call(this);
      };
      Object.defineProperty(IDBRequest.prototype, "result", { get });
      return codeOf(call()).finally(() => Object.defineProperty(IDBRequest.prototype, "result", real));
    }
    const get = () => store.get("me", ServerIdentity);
    return [
      await withResult(IDBRequest, fail, get),
      await withResult(IDBRequest, () => null, get),
      await withResult(IDBRequest, fail, () => store.names()),
      await withResult(IDBRequest, fail, () => store.add("new", identity)),
      await withResult(IDBOpenDBRequest, fail, get),
      await withResult(IDBOpenDBRequest, fail, () => globalThis.openStore("fresh")),
      await codeOf(get()),
    ];
  });
  expect(codes).toEqual(["INTEGRITY", "INTEGRITY", ...Array(4).fill("UNSUPPORTED_PLATFORM"), "[ServerIdentity]"]);
});

test("no call takes options, and list.map still works", async () => {
  const found = await (await openTab()).evaluate(async () => {
    const [authority, options] = [await Authority.create(), { passphrase: "secret" }];
    await store.set("a", authority);
    const calls = [
      globalThis.openStore("other", options),
      ...["set", "add"].map((method) => store[method]("b", authority, options)),
      store.get("a", Authority, options),
      store.delete("a", options),
      ...["names", "clear"].map((method) => store[method](options)),
    ];
    const codes = await Promise.all(calls.map(codeOf));
    const kept = await store.names();
    await Promise.all(kept.map(store.delete));
    return { codes, kept, left: await store.names() };
  });
  expect(found).toEqual({ codes: Array(7).fill("INVALID_ARGUMENT"), kept: ["a"], left: [] });
});

test("a full quota is LIMIT_EXCEEDED", async () => {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const devtools = await context.newCDPSession(await context.newPage());
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 300_000 });
  const found = await (await openTab(context)).evaluate(async () => {
    const authority = await Authority.create({
      schema: Object.fromEntries(Array.from({ length: 500 }, () => [crypto.randomUUID(), "flag"])),
    });
    let code = "undefined";
    for (let count = 0; count < 200 && code === "undefined"; count++)
      code = await codeOf(store.set(`k${count}`, authority));
    return [code, await codeOf(store.get("k0", Authority))];
  });
  expect(found).toEqual(["LIMIT_EXCEEDED", "[Authority]"]);
});

test("a Web Worker sees the page's store", async () => {
  const magic = await (await openTab()).evaluate(async () => {
    await store.set("clinic", await Authority.create());
    const script = `import { openStore } from "${location.origin}/store/index.js";
      const store = await openStore();
      postMessage(await store.get("clinic", { from: (bytes) => new TextDecoder().decode(bytes.subarray(0, 4)) }));`;
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
    return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
  });
  expect(magic).toBe("abke");
});

test("in Node it imports, and opening says what is missing", async () => {
  await expect(openStore()).rejects.toMatchObject({
    code: "UNSUPPORTED_PLATFORM",
    message: expect.stringContaining("IndexedDB"),
  });
});

test("a page locks and unlocks in a worker, and fetches age only then", async () => {
  const page = await openTab();
  const [fetched, workers] = [[], []];
  page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
  page.on("worker", (worker) => workers.push(worker));
  const { text, again, wrong } = await page.evaluate(
    async (quick) => {
      const { publicKey } = await ServerIdentity.create();
      const opened = await unlock(await lock(publicKey, "open sesame"), "open sesame", ServerKey);
      return { text: publicKey.toText(), again: opened.toText(), wrong: await codeOf(unlock(quick, "no", ServerKey)) };
    },
    await lockQuickly("a key", "yes"),
  );
  expect([again, wrong]).toEqual([text, "INTEGRITY"]);
  expect(workers).toHaveLength(3);
  expect(fetched.filter((path) => /\/age/.test(path))).toEqual(["/engine/generated/age-script.js"]);
});

test("a page that may start no worker unlocks on its own thread", async () => {
  const page = await openTab();
  await page.evaluate(() => {
    const content = "worker-src 'none'";
    document.head.append(
      Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }),
    );
  });
  const text = await page.evaluate(async () => (await ServerIdentity.create()).toText());
  const opening = async (locked) => (await unlock(locked, "yes", ServerIdentity)).toText();
  expect(await page.evaluate(opening, await lockQuickly(text, "yes"))).toBe(text);
});

test("it brings neither logins, encryption nor WebAssembly into a bundle", async () => {
  const entry = fileURLToPath(new URL("../../dist/store/index.js", import.meta.url));
  const { metafile } = await build({ entryPoints: [entry], bundle: true, write: false, metafile: true });
  const inputs = Object.keys(metafile.inputs);
  expect(inputs).toContain("dist/store/store.js");
  expect(
    inputs.filter((path) => !/^dist\/(store\/|engine\/([\w-]+|generated\/(registry|age-script))\.js)/.test(path)),
  ).toEqual([]);
});
