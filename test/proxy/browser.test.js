import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { serveFolders } from "../support/site.js";
import { clinic, proxyWith, serve } from "./support.js";

/** Runs in the page. It is text, since Vitest would rewrite its `import()`. */
const IN_PAGE = `async ({ stored, bytes, addresses }) => {
  const abe = await import("/dist/abe/index.js");
  const [key, sealed] = [await abe.SecretKey.from(stored), Uint8Array.from(bytes)];
  const outcome = (opening) => opening.then((content) => new TextDecoder().decode(content), (error) => error.code);
  const through = (proxy) => ({ proxy, headers: { authorization: "Bearer ok" } });
  const streamed = new Blob([sealed]).stream().pipeThrough(abe.decryptStream(key, through(addresses.open)));
  return {
    streamed: await new Response(streamed).text(),
    fetched: await outcome(abe.fetchFile(key, "record", through(addresses.open))),
    unauthorised: await outcome(abe.decrypt(key, sealed, { proxy: addresses.open })),
    otherOrigin: await outcome(abe.decrypt(key, sealed, through(addresses.closed))),
    redirected: await outcome(abe.decrypt(key, sealed, { proxy: addresses.redirecting })),
    part: await outcome(abe.openFile(key, addresses.storage + "/exposed").then((file) => file.read(4, 6))),
    partOfFile: await outcome(abe.openFile(key, new File([sealed], "7")).then((file) => file.read(0, 3))),
    hiddenRange: await outcome(abe.openFile(key, addresses.storage + "/hidden")),
    worker: await outcome(abe.decrypt(key, sealed, { proxy: await abe.startWorkerProxy() })),
  };
}`;

test("a page on another origin uses a proxy and storage, and a Web Worker as one", async () => {
  const { key, sealed } = await clinic();
  const site = await serveFolders({ "/dist": fileURLToPath(new URL("../../dist", import.meta.url)) });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close().finally(site.close));

  const authorize = ({ headers }) => headers.authorization === "Bearer ok";
  const open = await proxyWith({ authorize, files: () => sealed, cors: { origins: [site.url] } });
  const closed = await proxyWith({ cors: { origins: [] } });
  const redirecting = await serve(({ method, url }, response) => {
    const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
    response.writeHead(method === "OPTIONS" ? 204 : 307, { ...cors, location: open.url + url }).end();
  });
  const storage = await serve(({ url, headers }, response) => {
    const first = Number(/\d+/.exec(headers.range));
    response.setHeader("access-control-allow-origin", "*");
    if (url === "/exposed") response.setHeader("access-control-expose-headers", "Content-Range");
    response.writeHead(206, { "content-range": `bytes ${first}-${sealed.length - 1}/${sealed.length}` });
    response.end(sealed.subarray(first));
  });

  const page = await browser.newPage();
  await page.goto(site.pageFor("/dist/abe/index.js"));
  const addresses = { open: open.url, closed: closed.url, redirecting, storage };
  const given = JSON.stringify({ stored: key.toText(), bytes: [...sealed], addresses });
  expect(await page.evaluate(`(${IN_PAGE})(${given})`)).toEqual({
    streamed: "the record",
    fetched: "the record",
    unauthorised: "DECLINED",
    otherOrigin: "CONNECTION",
    redirected: "CONNECTION",
    part: "record",
    partOfFile: "the",
    hiddenRange: "PEER_MISBEHAVED",
    worker: "the record",
  });
  expect(page.workers().length).toBe(1);
});
