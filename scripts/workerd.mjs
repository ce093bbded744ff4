// Builds dist/workerd, which is the package under the `workerd` export condition.
//
// Cloudflare Workers may not compile bytes, so each module is a .wasm file that the platform compiles. Wrangler uploads
// every such file that it sees imported, used or not, so each family of modules is imported apart from the others.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { gunzipSync } from "node:zlib";
import { build } from "esbuild";
import { familyCode, MODULES, SHIPPED_FAMILIES } from "./registry.mjs";
import { dist, generated, root } from "./shell.mjs";

const engine = join(dist, "engine");
const outdir = join(dist, "workerd");

/** @param {[string, import("./registry.mjs").Family]} row */
function familyModule(row) {
  const [family, { elsewhere, otherwise }] = row;
  const variable = (/** @type {string} */ name) => name.replaceAll("-", "_");
  const members = MODULES.filter((module) => module.family === family);
  return [
    'import { modulesByCurve, oneModule } from "./modules.js";',
    ...[elsewhere, otherwise].filter(Boolean).map((other) => `import { ${other}Modules } from "family:${other}";`),
    ...members.map(({ name }) => `import ${variable(name)} from "./${name}.wasm";`),
    familyCode(row, (name) => `async () => ({ default: ${variable(name)} })`),
  ].join("\n");
}

/** @type {import("esbuild").Plugin} */
const forWorkerd = {
  name: "workerd",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\.wasm$/ }, ({ path }) => ({ path, external: true }));
    onResolve({ filter: /^family:/ }, ({ path }) => ({ path: path.slice("family:".length), namespace: "family" }));
    onLoad({ filter: /./, namespace: "family" }, ({ path }) => {
      const row = SHIPPED_FAMILIES.find(([family]) => family === path);
      return row && { contents: familyModule(row), resolveDir: engine };
    });
    // Each importer gets a list of its own, or esbuild would put all the families in one chunk.
    onResolve({ filter: /\/families\.js$/ }, ({ importer }) => ({ path: relative(dist, importer), namespace: "uses" }));
    onLoad({ filter: /./, namespace: "uses" }, ({ path }) => {
      const source = readFileSync(join(dist, path), "utf8");
      const used = SHIPPED_FAMILIES.filter(([family]) => source.includes(`${family}Modules`));
      return { contents: used.map(([family]) => `export * from "family:${family}";`).join("\n") };
    });
    // A file in engine/workerd takes the place of its namesake in engine.
    onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      const standIn = join(engine, "workerd", basename(path));
      return dirname(join(resolveDir, path)) === engine && existsSync(standIn) ? { path: standIn } : undefined;
    });
  },
};

/** @param {string[]} entries the entry points that run in a page, by their folders in dist/ */
export async function bundleForWorkerd(entries) {
  const entryPoints = [
    ...entries.map((name) => ({ in: join(dist, name, "index.js"), out: name || "index" })),
    { in: join(dist, "server", "workerd.js"), out: "server" },
  ];
  const shared = { absWorkingDir: root, bundle: true, splitting: true };
  await build({ ...shared, entryPoints, outdir, format: "esm", plugins: [forWorkerd] });
  for (const { name } of MODULES) {
    const packed = join(generated, `${name}.wasm.js`);
    // A build may be of some modules only.
    if (!existsSync(packed)) continue;
    const [, base64 = ""] = readFileSync(packed, "utf8").split('"');
    writeFileSync(join(outdir, `${name}.wasm`), gunzipSync(Buffer.from(base64, "base64")));
  }
}
