/** A page's script as a split, minified bundle, served gzipped on loopback, and Chromium to run it. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { root, testSupport } from "./process.js";

async function bundle(contents: string): Promise<Map<string, Uint8Array>> {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: fileURLToPath(root) },
    outdir: "page",
    entryNames: "page",
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    write: false,
    logLevel: "silent",
  });
  return new Map(outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]));
}

/** Serves `source` as /page.js, and an empty page elsewhere. `sizes` has the bytes of each script that was fetched. */
export async function servePage(source: string): Promise<{ url: string; sizes: number[]; close(): void }> {
  const files = await bundle(source);
  const packed = new Map<string, Uint8Array>();
  const sizes: number[] = [];
  const site = createServer(({ url = "" }, response) => {
    const script = files.get(url);
    if (!script) return void response.setHeader("Content-Type", "text/html").end("<!doctype html>");
    const body = packed.get(url) ?? gzipSync(script, { level: 9 });
    packed.set(url, body);
    sizes.push(body.length);
    response.writeHead(200, { "Content-Type": "text/javascript", "Content-Encoding": "gzip" }).end(body);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(site.address() as AddressInfo).port}`, sizes, close: () => site.close() };
}

export async function launchBrowser(): Promise<Browser> {
  return (await testSupport<{ launchBrowser(): Promise<Browser> }>("browser")).launchBrowser();
}
