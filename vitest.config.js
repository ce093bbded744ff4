import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // Tests run the built package just as Node would load it.
    server: { deps: { external: [/\/dist\//, /\/build\//] } },
  },
});
