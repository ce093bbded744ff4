// What the transport's tests share. Every socket here goes to a server that the test starts on loopback.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { WebSocket, WebSocketServer } from "ws";

export { sleep };

export const KiB = 1024;
export const MiB = 1024 * KiB;

/** The error of a promise that must reject. */
export function failure(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, but got ${value}`)),
    (error) => error,
  );
}

export const codeOf = async (promise) => (await failure(promise)).code;

export async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 3000) throw new Error(`Gave up waiting for ${condition}`);
    await sleep(10);
  }
}

/** The value of `read` once it has stopped changing. */
export async function settled(read) {
  for (let before; ; await sleep(300)) {
    if (read() === before) return before;
    before = read();
  }
}

/** Makes an HTTP server listen for the length of this test. */
export async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server;
}

/** A plain WebSocket server that lasts for this test. */
export async function rawServer(onConnection, options = {}) {
  const server = new WebSocketServer({ port: 0, host: "127.0.0.1", ...options });
  server.on("connection", (socket, request) => {
    socket.on("error", () => {});
    onConnection(socket, request);
  });
  await once(server, "listening");
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  return `ws://127.0.0.1:${server.address().port}`;
}

/** A plain WebSocket that lasts for this test. `closed` resolves to its close code. */
export async function rawClient(url, { protocols = ["abke.v2"], ...options } = {}) {
  const socket = new WebSocket(url, protocols, options);
  socket.on("error", () => {});
  socket.frames = [];
  socket.on("message", (frame) => socket.frames.push(frame));
  socket.closed = new Promise((resolve) => socket.on("close", resolve));
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  return socket;
}

export function u32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** A handshake message that fits one frame. */
export const framed = (message) => Buffer.concat([u32(message.length), message]);
