// Each way to get app/ into a page, with no configuration. Each resolves to `{ page, close }`.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { node, run, startServer, tool } from "../support/programs.js";
import { STRICT_CSP, serveFolders } from "../support/site.js";

async function serve(folders, csp = STRICT_CSP, script = "/main.js") {
  const site = await serveFolders(folders, { csp });
  return { page: script ? site.pageFor(script) : site.url, close: site.close };
}

export async function viteBuild(project) {
  const { stderr } = await node([tool("vite"), "build", "--outDir", "out/vite"], { cwd: project });
  // Vite builds a page that imports `node:` or `ws`, with only this warning.
  if (stderr.includes("externalized")) throw new Error(stderr);
  return serve({ "/": join(project, "out/vite") }, STRICT_CSP, null);
}

export async function viteDev(project) {
  const { url, close } = await startServer([tool("vite"), "--host", "127.0.0.1", "--port", "0"], project);
  return { page: url, close };
}

export async function webpack(project) {
  const options = {
    mode: "production",
    context: project,
    entry: "./main.js",
    output: { path: join(project, "out/webpack") },
  };
  const script = `require("webpack")(${JSON.stringify(options)}, (error, stats) => {
    if (error || stats.hasErrors()) throw error ?? new Error(stats.toString("errors-only"));
  })`;
  await node(["--input-type=commonjs", "-e", script]);
  return serve({ "/": options.output.path });
}

export async function esbuild(project) {
  const flags = ["--bundle", "--minify", "--splitting", "--format=esm", "--outdir=out/esbuild"];
  await run(tool("esbuild"), ["main.js", "worker.js", ...flags], { cwd: project });
  return serve({ "/": join(project, "out/esbuild") });
}

/** Without `--splitting`, every module lands in the one file. */
export async function esbuildOneFile(project) {
  await run(tool("esbuild"), ["main.js", "worker.js", "--bundle", "--format=esm", "--outdir=out/one"], {
    cwd: project,
  });
  return serve({ "/": join(project, "out/one") });
}

/** No tool and no import map: the scripts name the package's files. */
export function plainScript(project, csp) {
  const pathOf = (entry) => `/abke/browser/${entry || "index"}.js`;
  return unbundled(project, join(project, "out/plain"), pathOf, csp);
}

/** The same, with a file for each source file. */
export function unminifiedScript(project) {
  return unbundled(project, join(project, "out/unminified"), (entry) => posix.join("/abke", entry, "index.js"));
}

function unbundled(project, folder, pathOf, csp) {
  for (const name of ["main.js", "worker.js", "login.js", "encryption.js"]) {
    cpSync(join(project, name), join(folder, name));
    const source = readFileSync(join(folder, name), "utf8");
    writeFileSync(
      join(folder, name),
      source.replace(/from "abke\/?([^"]*)"/, (_, entry) => `from "${pathOf(entry)}"`),
    );
  }
  return serve({ "/": folder, "/abke": join(project, "node_modules/abke/dist") }, csp);
}
