import { cpSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../support/programs.js";

/** What app/node.cjs prints. */
export const NODE_OUTPUT = "welcome / a record / NOT_SATISFIED\n";

export function temporaryFolder() {
  return realpathSync(mkdtempSync(join(tmpdir(), "abke-package-")));
}

/** Makes a user's project out of app/, and installs abke in it. */
export async function createProject(folder, source, ...flags) {
  cpSync(new URL("app", import.meta.url), folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "site", private: true, type: "module" }));
  await run("npm", ["install", "--prefer-offline", "--no-audit", ...flags, source], { cwd: folder, timeout: 0 });
}
