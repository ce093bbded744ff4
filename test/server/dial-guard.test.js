// `connect` as a browser runs it, on a mock WebSocket. Nothing here reaches a network.

import { connect, prepareLogin, ServerIdentity } from "abke";
import { expect, test } from "vitest";
import { member } from "./login-support.js";
import { codeOf, rawServer } from "./support.js";

test("plain ws:// off loopback is refused before dialling, unless serverKey is pinned", async ({ onTestFinished }) => {
  const dialled = [];
  class MockSocket {
    constructor(url) {
      dialled.push(url);
      queueMicrotask(() => this.onclose({ code: 1006 }));
    }
  }
  const [node, platformSocket] = [Object.getOwnPropertyDescriptor(process.versions, "node"), globalThis.WebSocket];
  Object.defineProperty(process.versions, "node", { value: undefined });
  globalThis.WebSocket = MockSocket;
  onTestFinished(() => {
    Object.defineProperty(process.versions, "node", node);
    globalThis.WebSocket = platformSocket;
  });

  // Should the mock not be in place, this fails on a server of our own, before any other name is used.
  const own = await rawServer((socket) => socket.close());
  const [credentials, approve] = [[member], () => true];
  await codeOf(connect(own, { credentials, approve }));
  expect(dialled.splice(0)).toEqual([`${own}/`]);

  const url = "ws://chat.invalid/";
  expect(await codeOf(connect(url, { credentials, approve }))).toBe("INVALID_ARGUMENT");
  expect(await codeOf((await prepareLogin({ credentials })).connect(url, { approve }))).toBe("INVALID_ARGUMENT");
  expect(dialled).toEqual([]);

  const serverKey = (await ServerIdentity.create()).publicKey;
  expect(await codeOf(connect(url, { credentials, approve, serverKey }))).toBe("CONNECTION");
  expect(dialled).toEqual([url]);
});
