// In version 2, records may follow the finish at once. The server holds them, within the window, until it has checked it.

import { expect, onTestFinished, test, vi } from "vitest";
import { dialConnection } from "../../dist/channel/dial.js";
import { here } from "../../dist/engine/runner.js";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { BYTES, PIECE, recordCodec } from "./channel-support.js";
import { logIn, member, serve } from "./login-support.js";
import { codeOf, KiB, MiB, settled, until } from "./support.js";

/** A server that checks no finish until `release` is called. `delivered` has the length of each message that it gets. */
async function slowServer() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const call = here.call;
  const spy = vi.spyOn(here, "call").mockImplementation(async (operation, ...rest) => {
    if (operation.name === "login.accept") await released;
    return call(operation, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  const delivered = [];
  async function onSession(session) {
    for await (const message of session) delivered.push(message.length);
  }
  return Object.assign(await serve({ onSession }), { release, delivered });
}

/** A client that has the session's keys, and keeps no rules. `change` sees each of its handshake messages. */
async function cheat(url, change = () => {}) {
  const connection = await dialConnection(new URL(url), new AbortController().signal);
  onTestFinished(() => connection.cut());
  let sent = 0;
  const link = {
    send(message) {
      change(message, ["hello", "key", "finish"][sent++], connection);
      return connection.send(message);
    },
    receive: (maxBytes) => connection.receive(maxBytes),
  };
  const login = await PreparedLogin.prepare({ credentials: [member] });
  const { seal } = recordCodec(await login.run(link, { version: 2, audience: url, approve: () => true }));
  return { connection, send: (type, bytes) => connection.sendFrame(seal(type, Buffer.alloc(bytes))) };
}

test.for([
  ["one long message", [3 * MiB]],
  ["many short ones", Array(600).fill(2000)],
])("connect does not wait for the server, and %s sent meanwhile arrive whole", async ([, lengths]) => {
  const server = await slowServer();
  const session = await logIn(server.url);
  let gone = 0;
  for (const length of lengths) session.send(new Uint8Array(length)).then(() => gone++);
  expect(await settled(() => gone)).toBeLessThan(lengths.length);
  expect([server.sessions, server.delivered, server.errors]).toEqual([[], [], []]);
  server.release();
  await session.close();
  expect([await session.closed, server.delivered]).toEqual([undefined, lengths]);
});

test("records behind a finish that fails are never delivered", async () => {
  const server = await slowServer();
  const { connection, send } = await cheat(server.url, (message, name) => {
    if (name === "finish") message[5] ^= 1;
  });
  send(BYTES, 10);
  await settled(() => connection.bufferedBytes);
  server.release();
  expect((await connection.ended).message).toContain("refused");
  expect([server.sessions, server.delivered, server.metrics().logins]).toEqual([[], [], 0]);
});

test.for([
  ["pieces", PIECE, 64 * KiB, 16],
  ["empty records", BYTES, 0, 8000],
])("more %s than the window holds end the login, though its finish is right", async ([, type, bytes, count]) => {
  const server = await slowServer();
  const { connection, send } = await cheat(server.url);
  for (let index = 0; index < count; index++) send(type, bytes);
  await connection.ended;
  server.release();
  await until(() => server.errors.length);
  expect([server.errors[0].code, server.sessions, server.delivered]).toEqual(["PEER_MISBEHAVED", [], []]);
});

test("a client that has shown no key gets no window", async () => {
  const server = await serve({ policy: () => new Promise(() => {}), limits: { stepTimeout: 5000 } });
  const flood = (_message, _name, connection) => {
    queueMicrotask(() => [0, 1].map(() => connection.sendFrame(Buffer.alloc(64 * KiB))));
  };
  expect(await codeOf(cheat(server.url, flood))).toBe("CONNECTION");
  await until(() => server.errors.length);
  expect(server.errors[0].error.message).toContain("out of turn");
});
