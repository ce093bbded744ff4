// Input that is cheap to send, and must not be costly to take.

import { once } from "node:events";
import { createConnection } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { ServerHandshake } from "../../dist/login/server-handshake.js";
import { offeredProtocols } from "../../dist/server/login/upgrades.js";
import { greet, helloFrame, logIn, serve } from "./login-support.js";
import { codeOf, KiB, rawClient, rawServer, settled, until } from "./support.js";

test("a client that floods pings and never reads is dropped, before pongs pile up", async () => {
  const server = await serve();
  const socket = await rawClient(server.url);
  socket.pause();
  // More than the kernel's buffers hold. Each is masked with zeros, and has the largest payload.
  const ping = Buffer.concat([Buffer.of(0x89, 0x80 + 125), Buffer.alloc(4 + 125)]);
  socket._socket.write(Buffer.alloc(100_000 * ping.length, ping));
  await until(() => server.errors.length);
  expect(server.errors).toMatchObject([{ code: "PEER_MISBEHAVED", routine: true }]);
  expect(await greet(server.url)).toBe("hello");
});

test.for(["ping", "pong"])("a flood of WebSocket %ss ends a connection, and a few do not", async (kind) => {
  const server = await serve({ limits: { helloTimeout: 5000 } });
  const socket = await rawClient(server.url);
  for (let index = 0; index < 50; index++) socket[kind]();
  socket.send(await helloFrame());
  await once(socket, "message");
  for (let index = 0; index < 1000; index++) socket[kind]();
  await expect.poll(() => server.errors, { timeout: 5000 }).toMatchObject([{ code: "PEER_MISBEHAVED", routine: true }]);
  await socket.closed;
});

test("a client leaves a server that floods pongs", async () => {
  const url = await rawServer((socket) => {
    for (let index = 0; index < 1000; index++) socket.pong();
  });
  expect(await codeOf(logIn(url, { timeout: 5000 }))).toBe("PEER_MISBEHAVED");
});

test("frames that go on after a close are not read for long", async ({ onTestFinished }) => {
  const server = await serve();
  const socket = await rawClient(server.url);
  // With the clock stopped, the deadline for answering the close cannot end this.
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  socket.pause();
  socket.send("nonsense");
  for (let index = 0; index < 2000; index++) socket.send(Buffer.alloc(0));
  await until(() => server.metrics().active.connections === 0);
  expect(server.errors).toMatchObject([{ code: "PEER_MISBEHAVED" }]);
});

test("hellos that come together are answered one at a time, and not at all for a client that has left", async () => {
  const [server, hello] = [await serve(), await helloFrame()];
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const offer = ServerHandshake.offer;
  const offers = vi.spyOn(ServerHandshake, "offer").mockImplementation((...given) => held.then(() => offer(...given)));
  onTestFinished(() => offers.mockRestore());
  const sockets = [];
  while (sockets.length < 3) {
    const socket = await rawClient(server.url);
    sockets.push(socket);
    socket.send(hello);
    socket.ping();
    await once(socket, "pong");
  }
  expect(offers).toHaveBeenCalledOnce();
  sockets[1].terminate();
  await settled(() => offers.mock.calls.length);
  release();
  await once(sockets[2], "message");
  expect(offers).toHaveBeenCalledTimes(2);
});

test("a frame that comes a byte at a time is dropped, before its pieces pile up", async () => {
  const server = await serve({ limits: { helloTimeout: 120_000 } });
  const socket = await rawClient(server.url);
  const length = 16 * KiB;
  socket._socket.write(Buffer.of(0x82, 0x80 + 126, length >> 8, 0, 0, 0, 0, 0));
  // The last byte never comes, so only the count of pieces can end this.
  for (let sent = 1; sent < length && !server.errors.length; sent++) {
    socket._socket.write(Buffer.of(0));
    await nextTurn();
  }
  expect(server.errors).toMatchObject([{ routine: true }]);
  expect(await socket.closed).toBe(1008);
  expect(await greet(server.url)).toBe("hello");
});

test("sockets that never ask to upgrade are bounded", async () => {
  const server = await serve({ limits: { connections: 1, helloTimeout: 120_000 } });
  const sockets = [];
  onTestFinished(() => sockets.map((socket) => socket.destroy()));
  const { hostname, port } = new URL(server.url);
  while (sockets.length < 1030) {
    const socket = createConnection(port, hostname).on("error", () => {});
    sockets.push(socket.resume());
    await once(socket, "connect");
  }
  const dropped = () => sockets.filter((socket) => socket.destroyed).length;
  await until(() => dropped() >= 4);
  expect(dropped()).toBe(4);
});

test("a list of subprotocols is read in one pass, however much blank space it has", () => {
  // A pattern that backtracks over the spaces would take minutes.
  const headers = { "sec-websocket-protocol": `chat${" ".repeat(500 * KiB)}x ,\tabke.v1 , abke.v2` };
  expect(offeredProtocols({ headers })).toEqual(["abke.v1", "abke.v2"]);
});
