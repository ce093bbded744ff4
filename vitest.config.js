import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { configDefaults, defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { reachedFrom } from "./test/support/imports.js";
import { root, workingFiles } from "./test/support/programs.js";
import { lacks } from "./test/support/requirements.js";

/** Whether a test file launches a browser, and does not itself skip the tests that do. */
function needsBrowser(file) {
  if (!file.endsWith(".test.js") || !reachedFrom(file, "test").has("test/support/browser.js")) return false;
  return !readFileSync(join(root, file), "utf8").includes('lacks("chromium")');
}

/** With no earlier run to go by, Vitest would start the short, slow files last, and one worker would finish alone. */
class SlowFilesFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => moduleId.endsWith(".slow.test.js");
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    exclude: [...configDefaults.exclude, ...(lacks("chromium") ? workingFiles("test").filter(needsBrowser) : [])],
    sequence: { sequencer: SlowFilesFirst },
    // On two cores the default is one worker, which leaves a core idle.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // Tests run the built package just as Node would load it.
    server: { deps: { external: [/\/dist\//, /\/build\//] } },
  },
});
