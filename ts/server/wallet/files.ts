/** The wallet as static files: what the build bundled, the visitor's modules, and a service worker that lists them all. */

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { asAbkeError } from "../../engine/errors.js";

const BUNDLED = "wallet/static";
const MODULES = "engine/generated";

export const INDEX = "index.html";
export const SERVICE_WORKER = "service-worker.js";

/** What a page can set for itself, so that it holds on a host that sends no headers. Workers start from blobs. */
const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self'",
  "worker-src 'self' blob:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/** There is no Cross-Origin-Opener-Policy, since one would cut the wallet off from the page that opens it. */
export const HEADERS = {
  // The service worker fetches the files. The page's own policy still forbids it any request.
  "Content-Security-Policy": `${PAGE_POLICY}; connect-src 'self'; frame-ancestors 'none'`,
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** A browser asks for the worker at most this often, and for nothing else unless that has changed. */
export const WORKER_CACHING = "max-age=86400";

/** Reads from a folder of dist/. Bundlers would take `new URL(folder, import.meta.url)` for a file to bundle. */
function filesIn(folder: string, pattern: RegExp): [string, Buffer][] {
  try {
    const path = join(fileURLToPath(import.meta.url), "../../..", folder);
    const names = readdirSync(path).filter((name) => pattern.test(name));
    return names.sort().map((name) => [name, readFileSync(join(path, name))]);
  } catch (error) {
    const advice = "The wallet's files are read from the installed package, so leave abke out of the server's bundle";
    throw asAbkeError(error, "UNSUPPORTED_PLATFORM", advice);
  }
}

/** Each file by its name. They all lie in one folder. */
export function walletFiles(): Map<string, Buffer> {
  const files = new Map([...filesIn(BUNDLED, /./), ...filesIn(MODULES, /^visitor-.*\.wasm\.js$/)]);
  files.set(INDEX, Buffer.from(String(files.get(INDEX)).replace("{policy}", PAGE_POLICY)));

  const hash = createHash("sha256").update(JSON.stringify(HEADERS));
  for (const content of files.values()) hash.update(content);
  const kept = [...files.keys()]
    .filter((name) => name !== SERVICE_WORKER)
    .map((name) => (name === INDEX ? "./" : name));
  const constants = `const FILES = ${JSON.stringify(kept)};\nconst VERSION = "${hash.digest("hex")}";\n`;
  return files.set(SERVICE_WORKER, Buffer.from(constants + files.get(SERVICE_WORKER)));
}

/** The headers, in the `_headers` file that Netlify and Cloudflare Pages read. */
export function headersFile(): string {
  const lines = Object.entries(HEADERS).map(([name, value]) => `  ${name}: ${value}\n`);
  return `/*\n${lines.join("")}/${SERVICE_WORKER}\n  Cache-Control: ${WORKER_CACHING}\n`;
}
