// What esbuild makes of the compiled TypeScript in dist/.

import { copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build, buildSync } from "esbuild";
import { dist, generated, root, write } from "./shell.mjs";
import { bundleForWorkerd } from "./workerd.mjs";

/** The entry points that run in a page, by their folders in dist/. */
const BROWSER_ENTRIES = ["", "abe", "store", "wallet", "hazmat"];
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/**
 * Leaves the WebAssembly modules out of a bundle, so that they are shipped once.
 * @param {string} folder where the bundle finds them
 * @returns {import("esbuild").Plugin}
 */
function modulesIn(folder) {
  return {
    name: "modules",
    setup({ onResolve }) {
      onResolve({ filter: /\.wasm\.js$/ }, ({ path }) => ({ path: `${folder}/${basename(path)}`, external: true }));
    },
  };
}

/** A page with no bundler may download these files as they are. The comments stay in the type declarations. */
function dropComments() {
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
function inlineBase64() {
  const file = join(dist, "engine", "base64.js");
  buildSync({ entryPoints: [file], outfile: file, allowOverwrite: true, bundle: true, format: "esm" });
}

/** The same for age, which is written twice: as a module for this thread, and as the script of a page's worker. */
function inlineAge() {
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

/** What `openFile` loads is one file, since a browser that has failed to fetch one of its imports does not try again. */
async function inlineRanges() {
  const file = join(dist, "abe", "ranges", "opened-file.js");
  /** @type {import("esbuild").Plugin} */
  const folderOnly = {
    name: "folder",
    setup: ({ onResolve }) => onResolve({ filter: /^\.\.\// }, () => ({ external: true })),
  };
  const options = { absWorkingDir: root, allowOverwrite: true, bundle: true, plugins: [folderOnly] };
  await build({ ...options, entryPoints: [file], outfile: file, format: "esm" });
}

function writeWorkerScript() {
  const { outputFiles } = buildSync({
    entryPoints: [join(dist, "engine", "worker-main.js")],
    globalName: "abkeWorker",
    bundle: true,
    minify: true,
    write: false,
  });
  write(join(generated, "worker-script.js"), `export default ${JSON.stringify(outputFiles[0]?.text)};\n`);
}

/** A few minified files in place of some sixty, for a page with no bundler. */
async function bundleForBrowsers() {
  const outdir = join(dist, "browser");
  const entryPoints = BROWSER_ENTRIES.map((name) => ({ in: join(dist, name, "index.js"), out: name || "index" }));
  const plugins = [modulesIn("../engine/generated")];
  await build({ entryPoints, outdir, plugins, bundle: true, minify: true, splitting: true, format: "esm" });
}

/** Whatever serves the wallet's page puts the modules beside it. */
async function bundleWallet() {
  const source = join(root, "ts", "wallet", "page");
  const compiled = join(dist, "wallet", "page");
  const outdir = join(dist, "wallet", "static");
  const shared = { outdir, bundle: true, minify: true };
  const entryPoints = { wallet: join(compiled, "main.js") };
  await build({ ...shared, entryPoints, format: "esm", splitting: true, plugins: [modulesIn(".")] });
  await build({ ...shared, entryPoints: [join(compiled, "service-worker.js")] });
  for (const name of ["index.html", "wallet.css", "icon.svg"]) copyFileSync(join(source, name), join(outdir, name));
}

export async function writeBundles() {
  for (const old of ["browser", "workerd", "wallet/static"]) rmSync(join(dist, old), { recursive: true, force: true });
  dropComments();
  inlineBase64();
  inlineAge();
  await inlineRanges();
  writeWorkerScript();
  await bundleForBrowsers();
  await bundleForWorkerd(BROWSER_ENTRIES);
  await bundleWallet();
}
