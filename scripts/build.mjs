// Builds the package into dist/, and the stock-arkworks module for tests and benchmarks into build/.
//
//   node scripts/build.mjs                    everything
//   node scripts/build.mjs login visitor-bls  the TypeScript, and only the modules whose names start so
//   node scripts/build.mjs ts                 the TypeScript alone
//   node scripts/build.mjs --modules-only abe  those modules alone, which leaves the code of a running demo as it is

import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildModule } from "./modules.mjs";
import { MODULES, writeRegistry } from "./registry.mjs";
import { dist, fail, generated, root, runPackage, write } from "./shell.mjs";
import { ensurePackages } from "./toolchain.mjs";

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
  // A fresh clone has esbuild only once the packages are installed.
  const { writeBundles } = await import("./bundles.mjs");
  await writeBundles();
  chmodSync(join(dist, "cli", "main.js"), 0o755);
}
