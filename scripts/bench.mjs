// Builds the package and the benchmarks, and runs them. `npm run bench -- --help` lists the options.

import { join } from "node:path";
import { attempt, root, run } from "./shell.mjs";
import { ensurePackages } from "./toolchain.mjs";

const args = process.argv.slice(2);
const outdir = join(root, "build", "bench");

ensurePackages();
if (!args.some((arg) => /^(--no-build|--docs-from|--list|--help|-h)(=|$)/.test(arg))) {
  run(process.execPath, [join(root, "scripts", "build.mjs")]);
}

const { build } = await import("esbuild");
await build({
  entryPoints: ["main.ts", "child.ts"].map((name) => join(root, "bench", "node", name)),
  outdir,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});

// npm runs scripts in the package's folder, but the user's paths are relative to where they typed the command.
const cwd = process.env.INIT_CWD ?? process.cwd();
process.exitCode = attempt(process.execPath, [join(outdir, "main.js"), ...args], { cwd, stdio: "inherit" }) ? 0 : 1;
