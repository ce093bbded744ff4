// Input that is cheap to send, and must not be costly to take.

import { once } from "node:events";
import { createConnection } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { offeredProtocols } from "../../dist/server/login/endpoint.js";
import { greet, serve } from "./login-support.js";
import { KiB, rawClient, until } from "./support.js";

test("a client that floods pings and never reads is dropped, before pongs pile up", async () => {
  const server = await serve();
  const socket = await rawClient(server.url);
  socket.pause();
  // More than the kernel's buffers hold. Each is masked with zeros, and has the largest payload.
  const ping = Buffer.concat([Buffer.of(0x89, 0x80 + 125), Buffer.alloc(4 + 125)]);
  socket._socket.write(Buffer.alloc(100_000 * ping.length, ping));
  await until(() => server.errors.length);
  expect(server.errors).toMatchObject([{ code: "CONNECTION", routine: true }]);
  expect(await greet(server.url)).toBe("hello");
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
