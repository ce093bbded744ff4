import { once } from "node:events";
import { connect as dial } from "node:net";
import { Credential, connect, IssuerPublicKey } from "abke";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { buildDemo } from "../../scripts/build-demo.mjs";

let startDemo;
let demo;

beforeAll(async () => {
  ({ startDemo } = await buildDemo("test-demo-server"));
  demo = await startDemo({ port: 0 });
});
afterAll(() => demo?.close());

const post = (path, body) => fetch(demo.url + path, { method: "POST", body });
const bytesFrom = async (response) => new Uint8Array(await (await response).arrayBuffer());

/** Sends text that `fetch` would tidy or refuse, and resolves to the status. */
async function sendRaw(text) {
  const socket = dial(new URL(demo.url).port, "127.0.0.1");
  socket.write(text);
  const [answer] = await once(socket, "data");
  socket.destroy();
  return Number(String(answer).split(" ")[1]);
}

test("pages come with a strict policy, and only built files are served", async () => {
  for (const path of ["/", "/encryption"]) {
    const response = await fetch(demo.url + path);
    expect(response.headers.get("content-security-policy")).toContain(
      "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:;",
    );
    expect(await response.text()).toContain(`<a href="${path}" aria-current="page">`);
  }
  for (const path of [
    "/../server.js",
    "/%2e%2e/server.js",
    "/%",
    "/modules/../../server.js",
    "/modules/%2e%2e/modules.js",
    "/__proto__",
    "/chunks",
  ]) {
    expect(await sendRaw(`GET ${path} HTTP/1.1\r\nHost: localhost\r\n\r\n`), path).toBe(404);
  }
});

test("bad requests are refused, and the server goes on", async () => {
  const offer = "/issuers/uni/offer";
  for (const body of ["", "{", "null", "[]", '{"values":{"student":7},"subject":"a"}', '{"values":{}}']) {
    expect((await post(offer, body)).status, body).toBe(400);
  }
  expect((await post("/issuers/uni/respond", "nonsense")).status).toBe(400);
  expect((await post("/issuers/nobody/offer", "{}")).status).toBe(404);
  expect((await post(offer, new Uint8Array(1_000_000))).status).toBe(413);
  expect(await sendRaw("nonsense\r\n\r\n")).toBe(400);

  const cut = dial(new URL(demo.url).port, "127.0.0.1").resume();
  await once(cut.end(`POST ${offer} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{`), "close");

  const uni = await IssuerPublicKey.from((await (await fetch(`${demo.url}/issuers`)).json()).uni);
  const pending = await Credential.request(
    uni,
    await bytesFrom(post(offer, '{"values":{"student":true},"subject":"a"}')),
  );
  const credential = await pending.finish(await bytesFrom(post("/issuers/uni/respond", pending.request)));
  expect((await post("/issuers/uni/respond", pending.request)).status).toBe(400);

  const enter = (query) =>
    connect(`${demo.url.replace("http", "ws")}/login?${query}`, { credentials: [credential], approve: () => true });
  for (const query of [
    "room=attic",
    "room=custom",
    "room=custom&policy=((",
    `room=custom&policy=${"a".repeat(1001)}`,
  ]) {
    await expect(enter(query), query).rejects.toMatchObject({ name: "AbkeError" });
  }
  const session = await enter("room=custom&policy=student");
  expect(JSON.parse(await session.receive()).text).toContain("You meet the policy");
  await session.close();
});

test("a page that is still being built says so, and so do its routes", async () => {
  const unbuilt = new Set(["benchmarks"]);
  const early = await startDemo({ port: 0, unbuilt });
  onTestFinished(early.close);
  const statuses = (...paths) => Promise.all(paths.map(async (path) => (await fetch(early.url + path)).status));
  expect(await statuses("/", "/benchmarks", "/benchmarks.html")).toEqual([200, 503, 503]);
  expect((await fetch(`${early.url}/benchmarks/bn254/elh/10-1000`, { method: "POST" })).status).toBe(503);
  unbuilt.clear();
  expect(await statuses("/benchmarks", "/benchmarks.html")).toEqual([200, 200]);
});

test("a port that is taken is reported as such, which npm start relies on", async () => {
  const port = Number(new URL(demo.url).port);
  await expect(startDemo({ port })).rejects.toMatchObject({ syscall: "listen", code: "EADDRINUSE" });
});
