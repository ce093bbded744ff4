import { cpSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import * as server from "abke/server";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import * as standIn from "../../dist/server/workerd.js";
import { run } from "../support/programs.js";
import { lacks, locate } from "../support/requirements.js";
import { refusal, startPeer } from "./peer.js";

let peer;
beforeAll(async () => {
  peer = await startPeer();
});
afterAll(() => peer?.close());

/** Bundles as Wrangler does, and gives the folder. Like Wrangler's, its list of modules ignores tree shaking. */
async function bundle(entry, folder) {
  const outdir = join(peer.project, folder);
  const modules = new Set();
  const collect = ({ path, resolveDir }) => modules.add(join(resolveDir, path)) && { path, external: true };
  const plugins = [{ name: "modules", setup: ({ onResolve }) => onResolve({ filter: /\.wasm$/ }, collect) }];
  const conditions = ["workerd", "worker", "browser"];
  const options = { absWorkingDir: peer.project, bundle: true, format: "esm", conditions, plugins };
  await build({ ...options, entryPoints: [entry], outdir });
  for (const path of modules) cpSync(path, join(outdir, basename(path)));
  return outdir;
}

test.each([
  ["abke", /^(policy|login|visitor|ibe)\b/],
  ["abke/abe", /^(policy|abe|schemes|full)\b/],
  ["abke/hazmat", /^(hazmat|full)\b/],
])("a Worker that imports %s uploads only its own modules, and under 3 MB gzipped", async (entry, own) => {
  const folder = await bundle(entry, `only-${basename(entry)}`);
  const files = readdirSync(folder);
  const modules = files.filter((name) => name.endsWith(".wasm"));
  expect(modules).not.toEqual([]);
  expect(modules.filter((name) => !own.test(name))).toEqual([]);
  const bytes = files.reduce((sum, name) => sum + gzipSync(readFileSync(join(folder, name))).length, 0);
  expect(bytes).toBeLessThan(3_000_000);
});

test("what stands in for abke/server has all of its exports, so that a Worker still builds", () => {
  expect(Object.keys(standIn)).toEqual(Object.keys(server));
});

// The first is the oldest date that the manual allows.
const SETTINGS = ["2024-11-11", "2026-12-01 nodejs_compat"];

describe.skipIf(lacks("miniflare", "node24")).each(SETTINGS)("in miniflare, as of %s", (settings) => {
  let answers;

  beforeAll(async () => {
    const args = ["miniflare.cjs", locate("miniflare"), await bundle("./cloudflare.js", "out"), ...settings.split(" ")];
    answers = JSON.parse((await run(locate("node24"), args, { cwd: peer.project })).stdout);
  });

  test("a Worker logs in and encrypts", () => peer.expectOutcomes(JSON.parse(answers.client)));

  test("requests that compute at the same time are all answered", () => {
    expect(answers.together).toEqual(Array(3).fill('{"longJob":"a record"}'));
  });

  test("a request's body streams into the response, with a key that is kept between requests", () => {
    expect(answers.echoes).toEqual(Array(2).fill(JSON.stringify(peer.input)));
  });

  test("what a Worker cannot do gives UNSUPPORTED_PLATFORM", () => {
    expect(JSON.parse(answers.forbidden)).toEqual({
      server: refusal("Use Node, Bun or Deno"),
      store: refusal("IndexedDB"),
      lock: refusal("in a secret"),
      webWorker: refusal("No Web Worker"),
    });
  });
});
