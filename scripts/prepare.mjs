// Builds the package when npm needs dist/: to pack it, link it, or install it from git or a folder.
//
// npm also runs this after it installs a checkout's own dependencies, which should be quick and need no Rust.
// That one case is skipped. In any doubt this builds, because a package without dist/ would install and not work.

import { realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { MODULES } from "./registry.mjs";
import { root, run } from "./shell.mjs";

function isInstallingOwnDependencies() {
  const { npm_command: command, npm_config_local_prefix: project, npm_config_global: global } = process.env;
  if ((command !== "ci" && command !== "install") || !project || global === "true") return false;
  // Only npm is known to run this a second time, for the project that asked for the git dependency.
  if (!process.env.npm_config_user_agent?.startsWith("npm/")) return false;
  return realpathSync(project) === realpathSync(root);
}

if (!isInstallingOwnDependencies()) {
  const shipped = MODULES.filter((module) => module.shipped).map(({ name }) => name);
  rmSync(join(root, "dist"), { recursive: true, force: true });
  run(process.execPath, ["scripts/build.mjs", ...shipped]);
}
