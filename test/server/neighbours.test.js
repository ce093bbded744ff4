// A joined HTTP server has other uses, which must go on as they would without abke.

import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { greet, logIn, serve } from "./login-support.js";
import { codeOf, listening, rawClient } from "./support.js";

/** The headers that `curl --http2` sends to an http:// address. */
const H2C = { Connection: "Upgrade, HTTP2-Settings", Upgrade: "h2c", "HTTP2-Settings": "AAMAAABkAAQCAAAAAAIAAAAA" };

const echoServer = () =>
  listening(http.createServer(async (request, response) => response.end(`${request.url} ${await text(request)}`)));

async function ask(server, path, headers, body) {
  const { port } = server.address();
  const options = { method: body ? "POST" : "GET", path, headers, signal: AbortSignal.timeout(10_000) };
  const [response] = await once(http.request({ host: "127.0.0.1", port, ...options }).end(body), "response");
  return `${response.statusCode} ${await text(response)}`;
}

describe.each(["/login", undefined])("with path %s", (path) => {
  test("a request that offers another upgrade reaches the routes, with its body", async () => {
    const shared = await echoServer();
    const server = await serve({ server: shared, path });
    const body = "x".repeat(200_000);
    expect(await ask(shared, "/page", H2C)).toBe("200 /page ");
    expect(await ask(shared, "/login", H2C)).toBe("200 /login ");
    expect(await ask(shared, "/form", H2C, body)).toBe(`200 /form ${body}`);
    expect(await ask(shared, "/feed", { Connection: "Upgrade", Upgrade: "websocket" })).toBe("200 /feed ");
    expect([await greet(server.url), server.errors]).toEqual(["hello", []]);
  });

  test.for([
    ["earlier", {}],
    ["earlier", { path: "/feed" }],
    ["later", {}],
    ["later", { path: "/feed" }],
  ])("logins work beside a WebSocketServer that came %s, with %o", async ([when, options]) => {
    const shared = await echoServer();
    const onFeed = vi.fn((socket) => socket.close(4444));
    const addFeed = () => new WebSocketServer({ server: shared, ...options }).on("connection", onFeed);
    if (when === "earlier") addFeed();
    const server = await serve({ server: shared, path });
    if (when === "later") addFeed();
    expect(await greet(server.url, { timeout: 10_000 })).toBe("hello");
    expect(await (await rawClient(new URL("/feed", server.url), { protocols: [] })).closed).toBe(4444);
    expect(onFeed).toHaveBeenCalledOnce();
  });
});

test.for(["prependListener", "on"])("a listener that takes a login fails only that login (%s)", async (add) => {
  const shared = await echoServer();
  const server = await serve({ server: shared });
  const greedy = new WebSocketServer({ noServer: true });
  const take = (request, socket, head) => greedy.handleUpgrade(request, socket, head, () => {});
  shared[add]("upgrade", take);
  expect(await codeOf(logIn(server.url, { timeout: 10_000 }))).toBe("CONNECTION");
  expect(server.errors).toMatchObject([{ code: "INVALID_ARGUMENT", routine: false }]);
  shared.off("upgrade", take);
  expect(await greet(server.url)).toBe("hello");
});

test("the operator's own listener can still turn a login away", async () => {
  const shared = await echoServer();
  shared.on("upgrade", ({ url }, socket) => url === "/banned" && socket.destroy());
  const server = await serve({ server: shared });
  expect([await codeOf(logIn(`${server.url}/banned`)), await greet(server.url)]).toEqual(["CONNECTION", "hello"]);
});

test("after a close, the HTTP server has the listeners that it had before", async () => {
  const shared = await echoServer();
  const listeners = () => ["upgrade", "connection", "secureConnection"].map((event) => shared.listeners(event));
  const before = listeners();
  await (await serve({ server: shared })).close();
  expect(listeners()).toEqual(before);
});
