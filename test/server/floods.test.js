// Input that is cheap to send, and must not be costly to take.

import { expect, test } from "vitest";
import { offeredProtocols } from "../../dist/server/endpoint.js";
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

test("a list of subprotocols is read in one pass, however much blank space it has", () => {
  // A pattern that backtracks over the spaces would take minutes.
  const headers = { "sec-websocket-protocol": `chat${" ".repeat(500 * KiB)}x ,\tabke.v1 , abke.v2` };
  expect(offeredProtocols({ headers })).toEqual(["abke.v1", "abke.v2"]);
});
