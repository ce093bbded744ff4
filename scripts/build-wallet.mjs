// Bundles the wallet's page into dist/wallet/static. Whatever serves it adds the modules, so they are shipped once.

import { copyFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { root } from "./shell.mjs";

/** @type {import("esbuild").Plugin} */
const modulesBeside = {
  name: "modules beside the page",
  setup(build) {
    build.onResolve({ filter: /\.wasm\.js$/ }, ({ path }) => ({ path: `./${basename(path)}`, external: true }));
  },
};

export async function bundleWallet() {
  const { build } = await import("esbuild");
  const source = join(root, "ts", "wallet", "page");
  const compiled = join(root, "dist", "wallet", "page");
  const outdir = join(root, "dist", "wallet", "static");
  const shared = { outdir, bundle: true, minify: true, logLevel: /** @type {const} */ ("error") };

  rmSync(outdir, { recursive: true, force: true });
  await build({
    ...shared,
    entryPoints: { wallet: join(compiled, "main.js") },
    format: "esm",
    splitting: true,
    plugins: [modulesBeside],
  });
  await build({ ...shared, entryPoints: [join(compiled, "service-worker.js")] });
  for (const name of ["index.html", "wallet.css", "icon.svg"]) copyFileSync(join(source, name), join(outdir, name));
}
