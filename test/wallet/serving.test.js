import { readdirSync, readFileSync, rmSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { connect } from "abke/wallet";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../package/project.js";
import { node, root, startServer } from "../support/programs.js";

const COMMAND = [join(root, "dist/cli/main.js"), "wallet"];

test("abke/wallet is at most 20 KB gzipped, with no WebAssembly", () => {
  const stdin = { contents: 'export * from "abke/wallet"', resolveDir: root };
  const [{ text }] = buildSync({ stdin, bundle: true, minify: true, format: "esm", write: false }).outputFiles;
  expect(text).toMatch("addToWallet");
  expect(text).not.toMatch(/WebAssembly|\.wasm/);
  expect(gzipSync(text).length).toBeLessThanOrEqual(20_000);
});

test("outside a page, abke/wallet says where to turn", async () => {
  const connecting = connect("wss://chat.example", { wallet: "https://wallet.example" });
  await expect(connecting).rejects.toMatchObject({ code: "UNSUPPORTED_PLATFORM" });
});

test("abke wallet serves its files and no others, under a strict policy", async () => {
  const { url, close } = await startServer([...COMMAND, "--port", "0"]);
  onTestFinished(close);
  const { headers } = await fetch(`${url}/?from=mail`);
  expect(headers.get("content-type")).toMatch("text/html");
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; .*frame-ancestors 'none'/);
  expect(headers.get("content-security-policy")).not.toMatch(/'unsafe-|\*|https?:/);
  expect(headers.has("cross-origin-opener-policy")).toBe(false);
  expect((await fetch(`${url}/service-worker.js`)).headers.get("cache-control")).toBe("max-age=86400");
  expect((await fetch(url, { method: "POST" })).status).toBe(405);
  for (const path of ["/../index.js", "/abe-bls12-381.wasm.js", "/%", "//"]) {
    const response = await new Promise((resolve) => get(url, { path }, resolve));
    expect([path, response.resume().statusCode]).toEqual([path, 404]);
  }
});

test("abke wallet -o writes all that the page loads, and replaces nothing unasked", async () => {
  const scratch = temporaryFolder();
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const folder = join(scratch, "my wallet", "public");
  await node([...COMMAND, "-o", folder]);
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const names = readdirSync(folder);
  const kept = JSON.parse(/FILES = (.*);/.exec(read("service-worker.js"))[1]);
  expect([...kept, "_headers", "index.html", "service-worker.js"].sort()).toEqual(["./", ...names].sort());
  expect(names).toEqual(expect.arrayContaining(["wallet.js", "visitor-bls12-381.wasm.js"]));
  expect(read("index.html")).toMatch(`content="default-src 'none'; `);
  expect(read("_headers")).toMatch("frame-ancestors 'none'");

  await expect(node([...COMMAND, "-o", folder])).rejects.toThrow("--force");
  await expect(node([...COMMAND, "-o", folder, "--port", "1"])).rejects.toThrow("cannot be used with");
  await expect(node([...COMMAND, "-o", join(folder, "wallet.js")])).rejects.toThrow("abke: ");
  await node([...COMMAND, "-o", folder, "--force"]);
  expect(readdirSync(folder)).toEqual(names);
});
