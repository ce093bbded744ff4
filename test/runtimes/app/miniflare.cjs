// Serves a bundled Worker on loopback, sends it requests, and prints the answers.
// The arguments are miniflare's folder, the bundle's, a compatibility date and any flags.

const { readdirSync, readFileSync } = require("node:fs");
const { join } = require("node:path");

const [tool, modulesRoot, compatibilityDate, ...compatibilityFlags] = process.argv.slice(2);
const { convertV4MiniflareOptions, Miniflare } = require(tool);

async function main() {
  const compiled = readdirSync(modulesRoot).filter((name) => name.endsWith(".wasm"));
  const modules = [
    { type: "ESModule", path: join(modulesRoot, "cloudflare.js") },
    ...compiled.map((name) => ({ type: "CompiledWasm", path: join(modulesRoot, name) })),
  ];
  const options = convertV4MiniflareOptions({ modules, modulesRoot, compatibilityDate, compatibilityFlags });
  const miniflare = new Miniflare({ ...options, host: "127.0.0.1", cf: false, telemetry: { enabled: false } });
  try {
    const url = await miniflare.ready;
    const body = readFileSync("input.json");
    const signal = AbortSignal.timeout(100_000);
    const ask = async (path) => (await fetch(new URL(path, url), { method: "POST", body, signal })).text();
    const together = await Promise.all(["/long", "/long", "/long"].map(ask));
    const echoes = [await ask("/echo"), await ask("/echo")];
    console.log(JSON.stringify({ together, echoes, client: await ask("/client"), forbidden: await ask("/forbidden") }));
  } finally {
    await miniflare.dispose();
  }
}

main();
