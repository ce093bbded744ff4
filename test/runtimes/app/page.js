// Runs the checks in a browser that nothing drives, and posts the outcomes to the server that the page came from.

import * as abe from "abke/abe";
import { openStore } from "abke/store";
import * as client from "./client.js";
import { outcomes } from "./outcomes.js";

const text = (bytes) => new TextDecoder().decode(bytes);
const post = (path, body) => fetch(path, { method: "POST", body: JSON.stringify(body) });

async function webWorker({ nurse, sealed }) {
  const proxy = await abe.startWorkerProxy();
  return text(await abe.decrypt(await abe.SecretKey.from(nurse), sealed, { proxy }).finally(() => proxy.close()));
}

async function store({ nurse }) {
  const keys = await openStore("keys");
  await keys.set("nurse", await abe.SecretKey.from(nurse));
  return (await keys.get("nurse", abe.SecretKey)).toText() === nurse;
}

/** Tries twice while the server drops every request for abke's files, and then with it back. */
async function acrossOutage(call) {
  await post("/outage/begin");
  const codes = [await call().catch((error) => error.code), await call().catch((error) => error.code)];
  await post("/outage/end");
  return [codes.join(), await call()];
}

/** Each of the three calls is the first to need some file. */
async function retryWith(entry, { nurse, site }) {
  const fresh = await import(`${site}/flaky/${entry}`);
  const [module, key] = await acrossOutage(() => fresh.SecretKey.from(nurse));
  const [ranges, file] = await acrossOutage(() => fresh.openFile(key, "/record.abe"));
  const [worker, proxy] = await acrossOutage(() => fresh.startWorkerProxy());
  await proxy.close();
  return [module, ranges, worker, text(await file.read(0, file.size))];
}

const retries = {
  retryPlain: (input) => retryWith("plain/browser/abe.js", input),
  retryUnminified: (input) => retryWith("unminified/abe/index.js", input),
  retryVite: (input) => retryWith(`${location.search.slice(1)}/abe.js`, input),
};

/** Pins a hash that the server's file does not have. It comes last, since a page with a pin makes no retry. */
async function wrongHash({ nurse, site }) {
  const href = "/flaky/pinned/engine/generated/abe-bls12-381.wasm.js";
  const pin = { rel: "modulepreload", href, integrity: `sha256-${"A".repeat(43)}=` };
  await new Promise((onerror) => document.head.append(Object.assign(document.createElement("link"), pin, { onerror })));
  return (await import(`${site}/flaky/pinned/browser/abe.js`)).SecretKey.from(nurse).then(String, ({ code }) => code);
}

// Only Firefox holds a later import to the hash of a preload that has failed.
const pins = navigator.userAgent.includes("Firefox") ? { wrongHash } : {};

const input = await (await fetch("/input.json")).json();
await post("/outcomes", await outcomes({ ...client, webWorker, store, ...retries, ...pins }, input));
