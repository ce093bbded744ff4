// The runtimes that have Node's modules.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { IssuerPublicKey } from "abke";
import { createServer } from "abke/server";
import { build } from "esbuild";
import Fastify from "fastify";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { env, run } from "../support/programs.js";
import { lacks, locate } from "../support/requirements.js";
import { login } from "./app/client.js";
import { refusal, startPeer } from "./peer.js";

let peer;
beforeAll(async () => {
  peer = await startPeer();
});
afterAll(() => peer?.close());

const IN_NODE = {
  ownPort: ["welcome", "CONNECTION"],
  joinedServer: ["welcome", "a page"],
  filePipeline: [true, "NOT_SATISFIED"],
  workerThread: "from Node",
  webWorker: refusal('import startWorkerProxy from "abke/server"'),
  proxyServer: "from Node",
  wallet: 200,
  globalRequire: false,
};

function runInProject(program, args) {
  const quiet = { DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1", DENO_DIR: join(peer.project, "deno") };
  return run(program, args, { cwd: peer.project, env: { ...env, ...quiet }, timeout: 110_000 });
}

async function expectProgram(program, args, differences) {
  await peer.expectOutcomes(JSON.parse((await runInProject(program, args)).stdout), { ...IN_NODE, ...differences });
}

test.skipIf(lacks("node24"))("Node 24 is a client and a server", async () => {
  expect((await run(locate("node24"), ["--version"])).stdout).toMatch(/^v24\./);
  await expectProgram(locate("node24"), ["program.js"]);
});

test.skipIf(lacks("bun"))("Bun is a client and a server", () =>
  expectProgram(locate("bun"), ["--no-install", "program.js"], { webWorker: "from Node" }),
);

test.skipIf(lacks("deno"))("Deno is a client and a server", () => {
  const permissions = ["--allow-net=127.0.0.1", "--allow-env", "--allow-read", "--allow-write"];
  const args = ["run", "--cached-only", "--no-prompt", ...permissions, "program.js"];
  return expectProgram(locate("deno"), args, { webWorker: "from Node" });
});

test.each([
  { name: "an ES module", format: "esm", extension: ".mjs" },
  { name: "ES modules with splitting", format: "esm", extension: ".mjs", splitting: true },
  { name: "CommonJS", format: "cjs", extension: ".cjs" },
])("a server that esbuild has bundled as $name runs, and says why it has no wallet", async (way) => {
  const { name, extension, ...options } = way;
  const outdir = join(peer.project, "out", "deep", name);
  const shared = { absWorkingDir: peer.project, bundle: true, platform: "node", logLevel: "error" };
  await build({ ...shared, ...options, entryPoints: ["program.js"], outdir, outExtension: { ".js": extension } });
  await expectProgram(process.execPath, [join(outdir, `program${extension}`)], { wallet: refusal("leave abke out") });
});

test("where DecompressionStream only throws, as in Next.js's Edge runtime, the error names the remedy", async () => {
  const script = `globalThis.DecompressionStream = function () { throw new Error("not supported"); };
    const { Authority } = await import("abke/abe");
    await Authority.create().catch(({ code, message }) => console.log(code + ": " + message));`;
  const { stdout } = await runInProject(process.execPath, ["--input-type=module", "-e", script]);
  expect(stdout).toEqual(refusal("the nodejs runtime"));
});

test.skipIf(lacks("fastifyWebsocket"))("logins share a server with @fastify/websocket", async () => {
  const app = Fastify();
  await app.register((await import(pathToFileURL(locate("fastifyWebsocket")))).default);
  app.get("/feed", { websocket: true }, (socket) => socket.send("news"));
  const server = await createServer({
    issuers: [await IssuerPublicKey.from(peer.input.issuer)],
    policy: "born <= today - 18 years",
    server: app.server,
    path: "/login",
    workers: 0,
    onSession: (session) => session.receive().then(() => session.send("welcome")),
  });
  await app.listen({ port: 0, host: "127.0.0.1" });
  onTestFinished(() => server.close().then(() => app.close()));

  expect(await login({ ...peer.input, url: server.url })).toBe("welcome");
  expect(String(await once(new WebSocket(new URL("/feed", server.url)), "message").then(([data]) => data))).toBe(
    "news",
  );
});

describe.skipIf(lacks("jest"))("Jest with jsdom", () => {
  async function outcomesWith(settings) {
    const config = {
      testEnvironment: join(locate("jest"), "../../../jest-environment-jsdom"),
      testMatch: ["**/*.jest.js"],
      transform: {},
      cacheDirectory: join(peer.project, "jest"),
      ...settings,
    };
    const args = [locate("jest"), "--no-watchman", "--config", JSON.stringify(config)];
    await runInProject(process.execPath, ["--experimental-vm-modules", ...args]);
    return JSON.parse(readFileSync(join(peer.project, "outcomes.json"), "utf8"));
  }

  test("logs in and encrypts with abke/jest", async () => {
    await peer.expectOutcomes(await outcomesWith({ setupFiles: ["abke/jest"] }), { ticket: undefined });
  });

  test("names that remedy in every call without it", async () => {
    const outcomes = Object.values(await outcomesWith({}));
    expect(outcomes).toEqual(Array(9).fill(expect.stringMatching(/^UNSUPPORTED_PLATFORM($|: .*"abke\/jest")/)));
  });
});
