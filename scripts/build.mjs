// Builds the package into dist/, and the stock-arkworks module for tests and benchmarks into build/.
//
//   node scripts/build.mjs                    everything
//   node scripts/build.mjs login visitor-bls  the TypeScript, and only the modules whose names start so
//   node scripts/build.mjs ts                 the TypeScript alone

import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildModule, MODULES } from "./modules.mjs";
import { fail, root, runPackage } from "./shell.mjs";
import { ensurePackages } from "./toolchain.mjs";

const dist = join(root, "dist");
const generated = join(dist, "engine", "generated");

/**
 * @param {string} path
 * @param {string} text
 */
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/**
 * wasm-bindgen's glue keeps its instance in module variables. Inside a function, a trap can be answered with a new one.
 * The function's argument stands in for the platform's `normalize`: `ts/engine/normalize.ts` says why.
 * @param {string} glue
 */
function glueFactory(glue) {
  const body = glue
    .replace(/^export \{.*$/m, "")
    .replace(/^export /gm, "")
    .replace("String.prototype.normalize.call(", "normalize(");
  return `export function createGlue(normalize) {\n${body}\nreturn { init: __wbg_init, initSync, Task };\n}\n`;
}

/**
 * Drops the custom sections, which come last and hold the functions' names. A profiler wants them: set ABKE_KEEP_NAMES.
 * @param {Buffer} wasm
 */
function withoutNames(wasm) {
  let offset = 8;
  while (wasm[offset]) {
    let [size, shift] = [0, 0];
    do {
      size += (wasm.readUInt8(++offset) & 0x7f) << shift;
      shift += 7;
    } while (wasm.readUInt8(offset) & 0x80);
    offset += 1 + size;
  }
  return wasm.subarray(0, offset);
}

/**
 * Base64 of gzip costs a page about what gzip alone does. Base64 of the bare module costs a third more.
 * Zopfli saves another 5% but takes seconds, so it is kept for the download that is nearest its budget.
 * @param {import("./modules.mjs").Module} module
 * @param {Buffer} wasm
 */
async function pack({ job }, wasm) {
  if (job !== "visitor") return gzipSync(wasm, { level: 9 }).toString("base64");
  const { gzipAsync } = await import("@gfx/zopfli");
  return Buffer.from(await gzipAsync(wasm, { numiterations: 1 })).toString("base64");
}

/** @param {string[]} prefixes */
async function writeModules(prefixes) {
  const glues = new Set();
  for (const module of MODULES.filter(({ name }) => prefixes.some((prefix) => name.startsWith(prefix)))) {
    const { wasm, glue } = buildModule(module);
    const packed = await pack(module, process.env.ABKE_KEEP_NAMES ? wasm : withoutNames(wasm));
    const folder = module.job === "reference" ? join(root, "build") : generated;
    write(join(folder, `${module.name}.wasm.js`), `export default "${packed}";\n`);
    write(join(generated, "glue.js"), glueFactory(glue));
    glues.add(glue);
  }
  if (glues.size > 1) fail("the modules need different glue: keep wasm-bindgen to rust/wasm/src/lib.rs");
}

/** A page with no bundler downloads these files as they are. The comments stay in the type declarations. */
async function dropComments() {
  const { buildSync } = await import("esbuild");
  const names = readdirSync(dist, { recursive: true, encoding: "utf8" }).filter((name) =>
    /(?<!\.wasm)\.js$/.test(name),
  );
  buildSync({
    entryPoints: names.map((name) => join(dist, name)),
    outdir: dist,
    allowOverwrite: true,
    logLevel: "error",
  });
}

async function writeWorkerScript() {
  const { buildSync } = await import("esbuild");
  const { outputFiles } = buildSync({
    entryPoints: [join(dist, "engine", "worker-main.js")],
    globalName: "abkeWorker",
    bundle: true,
    minify: true,
    write: false,
  });
  write(join(generated, "worker-script.js"), `export default ${JSON.stringify(outputFiles[0]?.text)};\n`);
}

const prefixes = process.argv.slice(2);
ensurePackages();
if (!prefixes.length) rmSync(dist, { recursive: true, force: true });
await writeModules(prefixes.length ? prefixes : [""]);
runPackage("typescript/bin/tsc", []);
await dropComments();
await writeWorkerScript();
chmodSync(join(dist, "cli", "main.js"), 0o755);
