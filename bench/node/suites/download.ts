/** What Chromium fetches of a split, minified bundle while a page does its job. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { Authority } from "abke/abe";
import type { Browser } from "playwright-core";
import { bytes, type Case, type Context, number, type Readings, type Suite } from "../../case.js";
import { circuitsOf } from "../../logins.js";
import { sum } from "../../statistics.js";
import { allOf, flags } from "../../suites/encryption.js";
import { root, testSupport } from "../process.js";

const LOGIN_PAGE = `
import { Credential, connect } from "abke";
export async function run({ url, credential, circuits }) {
  const session = await connect(url, { credentials: [await Credential.from(credential)], circuits, approve: () => true });
  await session.close();
}`;

const ENCRYPTION_PAGE = `
import { AuthorityPublicKey, encrypt } from "abke/abe";
export async function run({ publicKey, policy }) {
  await encrypt(await AuthorityPublicKey.from(publicKey), policy, "a record");
}`;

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

async function download(source: string, input: object): Promise<Readings> {
  const files = await bundle(source);
  const sizes: number[] = [];
  const site = createServer((request, response) => {
    const script = files.get(request.url ?? "");
    if (!script) return void response.setHeader("Content-Type", "text/html").end("<!doctype html>");
    const body = gzipSync(script, { level: 9 });
    sizes.push(body.length);
    response.writeHead(200, { "Content-Type": "text/javascript", "Content-Encoding": "gzip" }).end(body);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const browser = await (await testSupport<{ launchBrowser(): Promise<Browser> }>("browser")).launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
    await page.evaluate(`import("/page.js").then(({ run }) => run(${JSON.stringify(input)}))`);
    return { gzipped: bytes(sum(sizes)), files: number(sizes.length), "largest file": bytes(Math.max(...sizes)) };
  } finally {
    await browser.close();
    site.close();
  }
}

function page(name: string, source: string, inputFor: (context: Context) => Promise<object>): Case {
  const setUp: Case["setUp"] = async (context) => async () => download(source, await inputFor(context));
  return { name, setUp, once: true, targets: { gzipped: { atMost: 350_000 } } };
}

export function downloadSuite(): Suite {
  return {
    id: "download",
    title: "Downloads",
    about: "Every script that Chromium fetches of an esbuild bundle, for a job large enough to start abke's worker.",
    tables: [["gzipped", "files", "largest file"]],
    cases: [
      page("A page that logs in", LOGIN_PAGE, async ({ curve, serve }) => {
        const workload = { bits: 200, gates: 1000 };
        const { url, credentials } = await serve({ workload, curve });
        return { url, credential: credentials[0], circuits: circuitsOf(workload) };
      }),
      page("A page that encrypts", ENCRYPTION_PAGE, async ({ curve }) => ({
        publicKey: (await Authority.create({ curve })).publicKey.toText(),
        policy: allOf(flags(100)),
      })),
    ],
  };
}
