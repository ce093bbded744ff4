// Bundles the demo against the built package: the pages into public/, and the server beside it.

import { copyFileSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "./shell.mjs";

const demo = join(root, "demo");

/**
 * Fills each `<!-- include name -->` from demo/layout, and marks the page's own link in the header.
 * @param {string} page a file name, such as "index.html"
 */
function renderPage(page) {
  const link = `<a href="/${page.replace(/(^index)?\.html$/, "")}">`;
  return readFileSync(join(demo, page), "utf8")
    .replace(/<!-- include (\w+) -->/g, (_, name) => readFileSync(join(demo, "layout", `${name}.html`), "utf8"))
    .replace(link, link.replace(">", ' aria-current="page">'));
}

/**
 * Leaves the WebAssembly modules out of the bundles, so that the demo can start before all of them are compiled.
 * @type {import("esbuild").Plugin}
 */
const modulesApart = {
  name: "modules-apart",
  setup(build) {
    build.onResolve({ filter: /\.wasm\.js$/ }, ({ path }) => ({ path: `/modules/${basename(path)}`, external: true }));
  },
};

/**
 * Builds every demo/*.html with any script of the same name, every demo/*.worker.ts and every demo/*.css.
 * @param {string} [folder] a folder under build/, where the server finds "abke". Tests that run together use one each
 * @returns {Promise<typeof import("../demo/server.js")>} the built server
 */
export async function buildDemo(folder = "demo") {
  const { build } = await import("esbuild");
  const out = join(root, "build", folder);
  const outdir = join(out, "public");
  const files = readdirSync(demo);
  const pages = files.filter((name) => name.endsWith(".html"));
  const entries = [
    ...pages.map((page) => page.replace(/html$/, "ts")).filter((script) => files.includes(script)),
    ...files.filter((name) => /\.(worker\.ts|css)$/.test(name)),
  ];
  /** @type {import("esbuild").BuildOptions} */
  const shared = { absWorkingDir: demo, bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

  rmSync(out, { recursive: true, force: true });
  await Promise.all([
    build({
      ...shared,
      entryPoints: entries,
      outdir,
      splitting: true,
      chunkNames: "chunks/[name]-[hash]",
      minify: true,
      plugins: [modulesApart],
    }),
    // The tests' loader of the unshipped modules, which finds them in ../../build. The papers' tables call it.
    build({
      ...shared,
      entryPoints: [join(root, "test", "support", "reference.js")],
      outdir: join(outdir, "reference", "test", "support"),
      plugins: [modulesApart],
    }),
    build({ ...shared, entryPoints: ["server.ts"], outdir: out, platform: "node", packages: "external" }),
  ]);
  for (const page of pages) writeFileSync(join(outdir, page), renderPage(page));
  copyFileSync(join(demo, "layout", "icon.svg"), join(outdir, "icon.svg"));
  symlinkSync(join(root, "dist", "engine", "generated"), join(outdir, "modules"), "junction");
  return import(pathToFileURL(join(out, "server.js")).href);
}
