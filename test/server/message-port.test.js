// The handshake and the channel come apart: one side of a MessagePort holds the credential, and the other the socket.

import { on } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { Channel } from "../../dist/channel/channel.js";
import { dialConnection } from "../../dist/channel/dial.js";
import { CHANNEL_LIMITS } from "../../dist/channel/limits.js";
import { importKeys, Session } from "../../dist/channel/session.js";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { member, serve, stranger } from "./login-support.js";
import { codeOf, failure, MiB, until } from "./support.js";

/** Runs the handshake with nothing but a port, and posts the session's secrets at its end. */
async function holder(port, credential, audience) {
  const messages = on(port, "message");
  const link = {
    send: async (message) => port.postMessage({ message }),
    receive: async () => (await messages.next()).value[0],
  };
  const login = await PreparedLogin.prepare({ credentials: [credential] });
  port.postMessage({ secrets: await login.run(link, { version: 2, audience, approve: () => true }) });
}

/** Passes the handshake between a port and a server, and opens the session with ts/channel alone. */
async function relay(port, url) {
  const messages = on(port, "message");
  const connection = await dialConnection(new URL(url), new AbortController().signal);
  onTestFinished(() => connection.cut());
  let sent = 0;
  for await (const [{ message, secrets }] of messages) {
    if (secrets) {
      const keys = await importKeys(secrets);
      return new Session(new Channel(connection, keys, CHANNEL_LIMITS), keys.exporter);
    }
    await connection.send(message);
    // The third message is the finish, which gets no answer.
    if (++sent < 3) port.postMessage(await connection.receive(MiB));
  }
}

function ports() {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  return [port1, port2];
}

test("a login over a MessagePort gives the other end a session", async () => {
  const [server, [near, far]] = [await serve(), ports()];
  const [session] = await Promise.all([relay(near, server.url), holder(far, member, server.url)]);
  await session.send("hello");
  expect(await session.receive()).toBe("hello");
  expect(await session.exportKey("app")).toEqual(await server.sessions[0].exportKey("app"));
  await session.close();
});

test("a decline passes over it too, and only the holder has the reason", async () => {
  const [server, [near, far]] = [await serve(), ports()];
  const codes = await Promise.all([relay(near, server.url), holder(far, stranger, server.url)].map(codeOf));
  await until(() => server.errors.length);
  expect([...codes, server.errors[0].code]).toEqual(["CONNECTION", "NOT_SATISFIED", "DECLINED"]);
});

test("a message that is too long is refused, though the link has no limit of its own", async () => {
  const [near, far] = ports();
  near.postMessage(new Uint8Array(32 * MiB));
  const { code, message } = await failure(holder(far, member, "wss://chat.example"));
  expect([code, message]).toEqual(["PEER_MISBEHAVED", expect.stringContaining("too long")]);
});
