// Builds everything, then runs the Rust tests and the WebAssembly, Node and Chromium tests.
// Arguments go to Vitest, and skip the Rust tests: npm test -- test/policy

import { fail, root, run, runPackage, rust } from "./shell.mjs";
import { ensureProgram, ensureRust } from "./toolchain.mjs";

const filters = process.argv.slice(2);

ensureRust();
if (!process.env.ABKE_CHROMIUM && !ensureProgram(["chromium", "chromium-browser", "google-chrome"], "chromium")) {
  fail("the tests need Chromium. Install it (apt install chromium), or set ABKE_CHROMIUM to Chrome's program");
}
if (!ensureProgram(["nginx"], "nginx-light")) fail("the tests need nginx. Install it: apt install nginx-light");
if (!ensureProgram(["openssl"], "openssl")) fail("the tests need OpenSSL. Install it: apt install openssl");

run(process.execPath, ["scripts/build.mjs"], { cwd: root });
if (!filters.length) {
  run("cargo", ["test", "--workspace", "--exclude", "abke-wasm", "--locked"], { cwd: rust, stdio: "inherit" });
}
runPackage("vitest/vitest.mjs", ["run", ...filters]);
