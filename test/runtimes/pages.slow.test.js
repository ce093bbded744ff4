// Pages in unusual places and states, in Chromium.

import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { IssuerPublicKey } from "abke";
import { createServer } from "abke/server";
import { build } from "esbuild";
import express from "express";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { refusal, startPeer } from "./peer.js";

let peer, browser, dist;

beforeAll(async () => {
  [peer, browser] = await Promise.all([startPeer(), launchBrowser()]);
  dist = join(peer.project, "node_modules/abke/dist");
  // A server that cheats would forbid caching, so that a second request reaches it. A sandboxed page has no origin.
  const headers = { "Cache-Control": "no-store", "Access-Control-Allow-Origin": "*" };
  peer.app.use("/abke", express.static(dist, { setHeaders: (response) => response.set(headers) }));
  peer.app.use(express.static(peer.project));
});

afterAll(() => Promise.all([browser?.close(), peer?.close()]));

let pages = 0;

async function openPage({ csp, html = "" } = {}) {
  const path = `/page-${++pages}`;
  peer.app.get(path, (_request, response) => {
    response.set(csp ? { "Content-Security-Policy": csp } : {}).send(`<!doctype html>${html}`);
  });
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(peer.input.site + path);
  return page;
}

/** Vitest rewrites each `import()` in this file, so the page gets its own. */
const expose = (page, entry) => page.evaluate(`import("/abke/browser/${entry}.js").then((all) => { abke = all })`);

test.each([
  ["require-trusted-types-for 'script'", "from Node"],
  ["require-trusted-types-for 'script'; trusted-types abke", "from Node"],
  ["trusted-types other", "from Node"],
  ["sandbox allow-scripts", "from Node"],
  ["require-trusted-types-for 'script'; trusted-types other", "UNSUPPORTED_PLATFORM"],
])("under %s a page decrypts, and a worker gives: %s", async (csp, inWorker) => {
  const page = await openPage({ csp });
  await expose(page, "abe");
  const results = await page.evaluate(async ({ nurse, sealed }) => {
    const key = await abke.SecretKey.from(nurse);
    const open = async (proxy) => new TextDecoder().decode(await abke.decrypt(key, sealed, { proxy }));
    return [await open(), await abke.startWorkerProxy().then(open, (error) => error.code)];
  }, peer.input);
  expect(results).toEqual(["from Node", inWorker]);
});

test("a stream can be posted elsewhere, with its two ends transferred", async () => {
  const page = await openPage();
  await expose(page, "abe");
  const opened = await page.evaluate(async ({ nurse, sealed }) => {
    const stream = abke.decryptStream(await abke.SecretKey.from(nurse));
    const moved = structuredClone(stream, { transfer: [stream.readable, stream.writable] });
    return new Response(new Blob([sealed]).stream().pipeThrough(moved)).text();
  }, peer.input);
  expect(opened).toBe("from Node");
});

test("a module that fails an import map's integrity check is not fetched again under another address", async () => {
  const file = "engine/generated/abe-bls12-381.wasm.js";
  async function loadExpecting(content) {
    const integrity = { [`/abke/${file}`]: `sha256-${createHash("sha256").update(content).digest("base64")}` };
    const page = await openPage({ html: `<script type="importmap">${JSON.stringify({ integrity })}</script>` });
    await expose(page, "abe");
    return page.evaluate(({ nurse }) => abke.SecretKey.from(nurse).then(String, (error) => error.code), peer.input);
  }
  expect(await loadExpecting(readFileSync(join(dist, file)))).toBe("[SecretKey]");
  expect(await loadExpecting("what the server should have sent")).toBe("CONNECTION");
});

describe("a service worker", () => {
  async function outcomesOf(outdir, splitting) {
    const options = { absWorkingDir: peer.project, bundle: true, format: "esm" };
    await build({ ...options, entryPoints: ["service-worker.js"], outdir, splitting });
    return (await openPage()).evaluate(
      async ([script, input]) => {
        const { installing: worker } = await navigator.serviceWorker.register(script, { type: "module" });
        worker.postMessage(input);
        return new Promise((resolve) => (navigator.serviceWorker.onmessage = ({ data }) => resolve(data)));
      },
      [`/${outdir}/service-worker.js`, peer.input],
    );
  }

  test("logs in and encrypts when it is one file", async () => {
    const encryption = expect.stringMatching(/^-----BEGIN/);
    expect(await outcomesOf("whole", false)).toEqual({ login: "1500000 characters", encryption });
  });

  test("is told to be one file when it is split", async () => {
    expect(await outcomesOf("split", true)).toEqual({ login: refusal("one file"), encryption: refusal("one file") });
  });
});

describe("a page that is frozen, as a phone freezes one that is out of sight,", () => {
  /** Playwright keeps its own pages in sight, so this one is driven over the bare DevTools protocol. */
  async function openBarePage() {
    const devTools = await browser.newBrowserCDPSession();
    const { targetId } = await devTools.send("Target.createTarget", { url: "about:blank" });
    onTestFinished(() => devTools.send("Target.closeTarget", { targetId }));
    const { sessionId } = await devTools.send("Target.attachToTarget", { targetId });
    const messages = new EventEmitter();
    devTools.on("Target.receivedMessageFromTarget", ({ message }) => {
      const { id, method, result } = JSON.parse(message);
      messages.emit(String(id ?? method), result);
    });
    let id = 0;
    async function send(method, params) {
      const answer = once(messages, String(++id));
      await devTools.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id, method, params }) });
      return (await answer)[0];
    }
    peer.app.get("/bare", (_request, response) => response.send("<!doctype html>"));
    await send("Page.enable");
    await Promise.all([
      once(messages, "Page.loadEventFired"),
      send("Page.navigate", { url: `${peer.input.site}/bare` }),
    ]);
    return {
      run: async (expression) => (await send("Runtime.evaluate", { expression, replMode: true })).result.value,
      setState: (state) => send("Page.setWebLifecycleState", { state }),
    };
  }

  async function frozenSession(limits) {
    const sessions = new EventEmitter();
    const issuers = [await IssuerPublicKey.from(peer.input.issuer)];
    const terms = { issuers, policy: "born <= today - 18 years", port: 0, workers: 0, limits };
    const server = await createServer({ ...terms, onSession: (session) => void sessions.emit("session", session) });
    onTestFinished(() => server.close());
    const page = await openBarePage();
    await page.run(`
      const { connect, Credential } = await import("/abke/browser/index.js");
      const credentials = [await Credential.from(${JSON.stringify(peer.input.adult)})];
      document.onfreeze = () => (document.title = "was frozen");`);
    async function logIn() {
      const dial = `var session = await connect("${server.url}", { credentials, approve: () => true })`;
      return (await Promise.all([once(sessions, "session"), page.run(dial)]))[0][0];
    }
    const session = await logIn();
    await page.setState("frozen");
    return { page, session, logIn };
  }

  const RECEIVE = "document.title + ', ' + await session.receive().catch((error) => error.code)";

  test("never hangs after a short pause, and can log in again", async () => {
    const { page, session, logIn } = await frozenSession();
    await session.send("early");
    await page.setState("active");
    // Chromium closes a frozen page's sockets, and a message that was on its way may arrive first.
    expect(await page.run(RECEIVE)).toMatch(/^was frozen, (early|CONNECTION)$/);
    await (await logIn()).send("hello");
    expect(await page.run(RECEIVE)).toBe("was frozen, hello");
  });

  test("loses its session with a code after a long one, and can log in again", async () => {
    const { page, session, logIn } = await frozenSession({ heartbeat: 1000 });
    await expect(session.receive()).rejects.toMatchObject({ code: "TIMEOUT" });
    await page.setState("active");
    expect(await page.run(RECEIVE)).toMatch(/^was frozen, (TIMEOUT|CONNECTION)$/);
    await (await logIn()).send("hello");
    expect(await page.run(RECEIVE)).toBe("was frozen, hello");
  });
});
