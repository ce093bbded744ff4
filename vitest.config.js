import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    // On two cores the default is one worker, which leaves a core idle.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // Tests run the built package just as Node would load it.
    server: { deps: { external: [/\/dist\//, /\/build\//] } },
  },
});
