// Builds everything and serves the demo on loopback. PORT chooses the port.

import { buildDemo } from "./build-demo.mjs";
import { fail, run, say } from "./shell.mjs";

const DEFAULT_PORT = 4180;
const ANY_FREE_PORT = 0;

const { PORT } = process.env;
if (PORT && !(/^\d+$/.test(PORT) && Number(PORT) <= 65535)) fail("PORT must be a whole number from 0 to 65535");

run(process.execPath, ["scripts/build.mjs"]);
const { startDemo } = await buildDemo();

const demo = await startDemo({ port: PORT ? Number(PORT) : DEFAULT_PORT }).catch((error) => {
  if (error.syscall !== "listen") throw error;
  if (PORT) fail(`cannot listen on port ${PORT} (${error.code}). Set PORT to another, or leave it out`);
  say(`port ${DEFAULT_PORT} is taken, so the demo is on another`);
  return startDemo({ port: ANY_FREE_PORT });
});

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => demo.close().then(() => process.exit()));
console.log(`\nThe demo is at ${demo.url}\nPress Ctrl-C to stop it.`);
