// Builds the package into dist/, and the stock-arkworks module for tests and benchmarks into build/.
//
//   node scripts/build.mjs                    everything
//   node scripts/build.mjs login visitor-bls  the TypeScript, and only the modules whose names start so
//   node scripts/build.mjs ts                 the TypeScript alone
//   node scripts/build.mjs --modules-only abe  those modules alone, which leaves the code of a running demo as it is

import { chmodSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { bundleWallet } from "./build-wallet.mjs";
import { buildModule } from "./modules.mjs";
import { MODULES, writeRegistry } from "./registry.mjs";
import { fail, root, runPackage, write } from "./shell.mjs";
import { ensurePackages } from "./toolchain.mjs";

const dist = join(root, "dist");
const generated = join(dist, "engine", "generated");

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/**
 * Replaces text in generated code, and stops the build if the generator has ceased to write it.
 * @param {string} code
 * @param {string} expected
 * @param {string} replacement
 */
function patch(code, expected, replacement) {
  const parts = code.split(expected);
  if (parts.length !== 2) fail(`wasm-bindgen's glue should have "${expected}" once. Update scripts/build.mjs`);
  return parts.join(replacement);
}

/**
 * wasm-bindgen's glue keeps its instance in module variables. Inside a function, a trap can be answered with a new one.
 * @param {string} glue
 */
function glueFactory(glue) {
  const inner = patch(glue, "export class Task", "class Task");
  const body = patch(
    inner,
    "export { initSync, __wbg_init as default };",
    "return { init: __wbg_init, initSync, Task };",
  );
  return `export function createGlue() {\n${body}}\n`;
}

/**
 * @param {string[]} prefixes
 * @returns {Promise<string | undefined>} the glue that they share
 */
async function writeModules(prefixes) {
  const glues = new Set();
  for (const module of MODULES.filter(({ name }) => prefixes.some((prefix) => name.startsWith(prefix)))) {
    const { packed, glue } = await buildModule(module);
    const folder = module.shipped ? generated : join(root, "build");
    write(join(folder, `${module.name}.wasm.js`), `export default "${packed}";\n`);
    glues.add(glue);
  }
  if (glues.size > 1) fail("the modules need different glue: keep wasm-bindgen to rust/wasm/src/lib.rs");
  return [...glues][0];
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

/** A page with no bundler cannot import a package, so the file that names one gets the code that it uses of it. */
async function inlineBase64() {
  const { buildSync } = await import("esbuild");
  const file = join(dist, "engine", "base64.js");
  buildSync({ entryPoints: [file], outfile: file, allowOverwrite: true, bundle: true, format: "esm" });
}

/** The same for age, which is written twice: as a module for this thread, and as the script of a page's worker. */
async function inlineAge() {
  const { buildSync } = await import("esbuild");
  const file = join(dist, "engine", "age.js");
  const shared = { entryPoints: [file], absWorkingDir: root, bundle: true, minify: true };
  const script = buildSync({ ...shared, globalName: "abkeAge", write: false, metafile: true });
  const folders = new Set(Object.keys(script.metafile.inputs).flatMap((path) => PACKAGE_FOLDER.exec(path) ?? []));
  const licences = new Set([...folders].map((folder) => readFileSync(join(root, folder, "LICENSE"), "utf8")));
  const notice = `/*! Holds age-encryption and the packages that it uses.\n\n${[...licences].join("\n")}*/`;
  write(
    join(generated, "age-script.js"),
    `${notice}\nexport default ${JSON.stringify(script.outputFiles[0]?.text)};\n`,
  );
  buildSync({ ...shared, outfile: file, allowOverwrite: true, format: "esm", banner: { js: notice } });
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

const { positionals: prefixes, values: flags } = parseArgs({
  allowPositionals: true,
  options: { "modules-only": { type: "boolean" } },
});
ensurePackages();
if (!prefixes.length) rmSync(dist, { recursive: true, force: true });
const glue = await writeModules(prefixes.length ? prefixes : [""]);
if (!flags["modules-only"]) {
  if (glue) write(join(generated, "glue.js"), glueFactory(glue));
  writeRegistry();
  runPackage("typescript/bin/tsc", []);
  await dropComments();
  await inlineBase64();
  await inlineAge();
  await writeWorkerScript();
  await bundleWallet();
  chmodSync(join(dist, "cli", "main.js"), 0o755);
}
