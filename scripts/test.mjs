// Builds everything, then runs the Rust tests beside the JavaScript tests.
//
//   npm test                   every test
//   npm run test:quick         all but the slow crates and the files named *.slow.test.js
//   npm test -- test/policy    arguments go to Vitest, and leave out the Rust tests

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describeMissing, lacks, locate, NODE_24, TOOLS, TOOLS_SOURCE } from "../test/support/requirements.js";
import { attempt, fail, root, run, rust, say } from "./shell.mjs";
import { ensureRust, ensureWasmTools, tryToInstall, tryToInstallNode, tryToInstallPackages } from "./toolchain.mjs";

/** Pairings are slow in a native test build, which has no SIMD and checks every overflow. */
const SLOW_CRATES = ["abke-curves", "abke-exchange", "abke-abe"];

const isQuick = process.argv.includes("--quick");
const filters = process.argv.slice(2).filter((arg) => arg !== "--quick");
const excluded = ["abke-wasm", ...(isQuick ? SLOW_CRATES : [])];
const cargoTest = ["test", "--workspace", ...excluded.flatMap((crate) => ["--exclude", crate]), "--locked"];

/** @returns {Promise<{ passed: boolean, printed: string }>} its output is held back, so as not to mix with Vitest's */
async function testRust() {
  const cargo = spawn("cargo", [...cargoTest, "--quiet"], { cwd: rust, stdio: ["ignore", "pipe", "pipe"] });
  let printed = "";
  for (const stream of [cargo.stdout, cargo.stderr]) stream.setEncoding("utf8").on("data", (text) => (printed += text));
  const [code] = await once(cargo, "close");
  return { passed: code === 0, printed };
}

/** @returns {Promise<boolean>} whether they passed */
async function testJavaScript() {
  const tier = isQuick ? ["--exclude", "**/*.slow.test.js"] : [];
  const args = [join(root, "node_modules", "vitest", "vitest.mjs"), "run", ...tier, ...filters];
  const [code] = await once(spawn(process.execPath, args, { cwd: root, stdio: "inherit" }), "exit");
  return code === 0;
}

ensureRust();
tryToInstall(() => !lacks("chromium"), { debian: "chromium" });
tryToInstall(() => !lacks("nginx"), { debian: "nginx-light", conda: "nginx" });
tryToInstall(() => !lacks("openssl"), { debian: "openssl", conda: "openssl" });
tryToInstall(() => !lacks("postgres"), { debian: "postgresql", conda: "postgresql" });
tryToInstall(() => !lacks("age"), { debian: "age" });
// These are large, and only slow files use them.
if (!isQuick) {
  tryToInstall(() => !lacks("firefox"), { debian: "firefox-esr" });
  tryToInstall(() => !lacks("webkit"), { debian: "webkit2gtk-driver xvfb" });
  if (lacks("node24")) tryToInstallNode(24, NODE_24);
  tryToInstallPackages(TOOLS_SOURCE, TOOLS);
}
const missing = describeMissing();
if (missing && process.env.ABKE_SKIP_NOTHING) fail(`ABKE_SKIP_NOTHING is set, but ${missing}`);

run(process.execPath, ["scripts/build.mjs"]);

// All compiling is done before the first test starts, where it could make one time out.
if (!filters.length) {
  run("cargo", [...cargoTest, "--no-run"], { cwd: rust });
  const packer = process.env.ABKE_RELEASE ? undefined : locate("release");
  if (packer && !isQuick) {
    // The release's build finds these on PATH, and so does not compile tools of its own.
    ensureWasmTools();
    if (!attempt(packer, [])) fail("the last release could not be packed");
  }
}

const [native, passed] = await Promise.all([filters.length ? undefined : testRust(), testJavaScript()]);
if (native) console.log(native.printed);
if (missing) say(`some tests were skipped, since ${missing}`);
if (native && !native.passed) say("the Rust tests failed");
if (!passed) say("the JavaScript tests failed");
process.exitCode = passed && native?.passed !== false ? 0 : 1;
