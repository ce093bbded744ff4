// Serves the demo on loopback as soon as its first page is built, and builds the rest behind it. PORT chooses the port.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { buildDemo } from "./build-demo.mjs";
import { fail, root, run, say } from "./shell.mjs";

const DEFAULT_PORT = 4180;
const ANY_FREE_PORT = 0;

/** The modules that each page needs beside those before it, by the start of their names. */
const FIRST_PAGE = ["login-bls12-381", "visitor-bls12-381"];
const LATER_PAGES = {
  club: ["policy"],
  encryption: ["abe-bls12-381", "schemes-bls12-381"],
  benchmarks: ["hazmat", "ibe", "full", "login-bn254", "visitor-bn254", "abe-bn254", "schemes-bn254"],
  // No page waits for these. The papers' tables ask for them under /reference.
  reference: ["reference"],
};

const { PORT } = process.env;
if (PORT && !(/^\d+$/.test(PORT) && Number(PORT) <= 65535)) fail("PORT must be a whole number from 0 to 65535");

run(process.execPath, ["scripts/build.mjs", ...FIRST_PAGE]);
const { startDemo } = await buildDemo();

const unbuilt = new Set(Object.keys(LATER_PAGES));
const demo = await startDemo({ port: PORT ? Number(PORT) : DEFAULT_PORT, unbuilt }).catch((error) => {
  if (error.syscall !== "listen") throw error;
  if (PORT) fail(`cannot listen on port ${PORT} (${error.code}). Set PORT to another, or leave it out`);
  say(`port ${DEFAULT_PORT} is taken, so the demo is on another`);
  return startDemo({ port: ANY_FREE_PORT, unbuilt });
});

/** @type {import("node:child_process").ChildProcess | undefined} */
let builder;
let stopping = false;
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    stopping = true;
    builder?.kill();
    demo.close().then(() => process.exit());
  });
}
console.log(`\nThe demo is at ${demo.url}\nPress Ctrl-C to stop it.`);

for (const [page, modules] of Object.entries(LATER_PAGES)) {
  const args = ["scripts/build.mjs", "--modules-only", ...modules];
  builder = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] });
  const [code] = await once(builder, "exit");
  if (stopping) break;
  const what = page === "reference" ? "the code for the papers' tables" : `the ${page} page`;
  if (code !== 0) fail(`${what} could not be built, so the demo has stopped`);
  unbuilt.delete(page);
  say(`${what} is ready`);
}
