import { join } from "node:path";
import { build } from "esbuild";
import express from "express";
import { build as viteBuild } from "vite";
import { afterAll, beforeAll, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { lacks } from "../support/requirements.js";
import { openInFirefox, openInWebKit } from "./launch.js";
import { startPeer } from "./peer.js";

let peer, report, isDown;

beforeAll(async () => {
  peer = await startPeer();
  const { app, project } = peer;
  const options = { absWorkingDir: project, bundle: true, splitting: true, format: "esm" };
  await build({ ...options, entryPoints: ["page.js"], outdir: "out" });
  const rolldownOptions = { input: "abe.js", preserveEntrySignatures: "strict", output: { entryFileNames: "abe.js" } };
  for (const [outDir, modulePreload] of [
    ["vite", true],
    ["vite-without-preload", false],
  ]) {
    await viteBuild({
      root: project,
      base: "./",
      logLevel: "error",
      build: { outDir, modulePreload, rolldownOptions },
    });
  }

  app.get("/", (_request, response) =>
    response.send('<!doctype html><script type="module" src="/out/page.js"></script>'),
  );
  app.post("/outcomes", express.json({ type: "*/*" }), (request, response) => {
    report(request.body);
    response.end();
  });
  app.post("/outage/:edge", (request, response) => {
    isDown = request.params.edge === "begin";
    response.end();
  });
  app.use("/flaky", (_request, response, next) => (isDown ? response.destroy() : next()));
  app.use(
    ["/flaky/plain", "/flaky/unminified", "/flaky/pinned"],
    express.static(join(project, "node_modules/abke/dist")),
  );
  app.use("/flaky", express.static(project));
  app.use(express.static(project));
});

afterAll(() => peer?.close());

async function openInChromium(url) {
  const browser = await launchBrowser();
  await (await browser.newPage()).goto(url);
  return () => browser.close();
}

const FAILED_TWICE = "CONNECTION,CONNECTION";
const RETRIED = [FAILED_TWICE, FAILED_TWICE, FAILED_TWICE, "from Node"];

const BROWSERS = [
  { name: "Chromium", need: "chromium", open: openInChromium },
  { name: "Firefox", need: "firefox", open: openInFirefox, more: { wrongHash: "CONNECTION" } },
  // WebKit remembers a failed preload, and its error does not name the file.
  { name: "WebKit", need: "webkit", open: openInWebKit, vite: "vite-without-preload" },
];

for (const { name, need, open, vite = "vite", more } of BROWSERS) {
  test.skipIf(lacks(need))(`${name} logs in, encrypts, and loads its code after a dropped connection`, async () => {
    isDown = false;
    const reported = new Promise((resolve) => (report = resolve));
    onTestFinished(await open(`${peer.input.site}/?${vite}`));
    await peer.expectOutcomes(await reported, {
      webWorker: "from Node",
      store: true,
      retryPlain: RETRIED,
      retryUnminified: RETRIED,
      retryVite: RETRIED,
      ...more,
    });
  });
}
