// npm runs this after `npm ci`, before `npm pack`, and when the package is installed from git.
// Only the last two need a build, and npm does those under the commands "pack", "publish" and "install".

import { existsSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.mjs";

const isInstallInCheckout = ["ci", "install"].includes(process.env.npm_command ?? "") && existsSync(join(root, ".git"));
if (!isInstallInCheckout) await import("./build.mjs");
