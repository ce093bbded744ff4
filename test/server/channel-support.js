// Channels with made-up keys, and a second implementation of the records, on node:crypto, to cheat with.

import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { onTestFinished } from "vitest";
import { Channel } from "../../dist/channel/channel.js";
import { Connection } from "../../dist/channel/connection.js";
import { CHANNEL_LIMITS } from "../../dist/channel/limits.js";
import { attach, dial, WS_OPTIONS } from "../../dist/channel/node-socket.js";
import { importKeys, Session } from "../../dist/channel/session.js";
import { MiB, rawClient, rawServer } from "./support.js";

export const [PIECE, BYTES, TEXT, CREDIT, PING, PONG, CLOSE] = [0, 1, 2, 3, 4, 5, 6];

export function newSecrets() {
  const [up, down, exporter] = [randomBytes(32), randomBytes(32), randomBytes(32)];
  return [
    { send: up, receive: down, exporter },
    { send: down, receive: up, exporter },
  ];
}

async function sessionOver(start, secrets, limits) {
  const connection = new Connection(start, { earlyBytes: 2 * MiB });
  onTestFinished(() => connection.cut());
  const copies = Object.entries(secrets).map(([name, secret]) => [name, Uint8Array.from(secret)]);
  const keys = await importKeys(Object.fromEntries(copies));
  return {
    connection,
    open: () => new Session(new Channel(connection, keys, { ...CHANNEL_LIMITS, ...limits }), keys.exporter),
  };
}

async function listenFor(secrets, limits) {
  let accept;
  const accepted = new Promise((resolve) => (accept = resolve));
  const url = await rawServer((socket) => accept(socket), WS_OPTIONS);
  const session = async () => {
    const socket = await accepted;
    return (await sessionOver((events) => attach(socket, events), secrets, limits)).open();
  };
  return { url, session };
}

/** Two honest ends. */
export async function pair(leftLimits, rightLimits = leftLimits, secrets = newSecrets()) {
  const { url, session } = await listenFor(secrets[1], rightLimits);
  const { connection, open } = await sessionOver((events) => dial(url, events), secrets[0], leftLimits);
  await connection.opened();
  const right = await session();
  return [open(), right];
}

function nonce(counter) {
  const bytes = Buffer.alloc(12);
  bytes.writeBigUInt64BE(BigInt(counter), 4);
  return bytes;
}

/** Seals and opens records as docs/formats/channel.md says. */
export function recordCodec(secrets) {
  let [sent, received] = [0, 0];
  return {
    seal(type, payload = []) {
      const cipher = createCipheriv("aes-256-gcm", secrets.send, nonce(sent++));
      const body = cipher.update(Buffer.concat([Buffer.of(type), Buffer.from(payload)]));
      return Buffer.concat([body, cipher.final(), cipher.getAuthTag()]);
    },
    open(frame) {
      const decipher = createDecipheriv("aes-256-gcm", secrets.receive, nonce(received++));
      decipher.setAuthTag(frame.subarray(-16));
      const plaintext = Buffer.concat([decipher.update(frame.subarray(0, -16)), decipher.final()]);
      return { type: plaintext[0], payload: plaintext.subarray(1) };
    },
  };
}

/** An honest session, and a peer that holds the keys but keeps no rules. */
export async function againstPeer(limits) {
  const secrets = newSecrets();
  const { url, session } = await listenFor(secrets[1], limits);
  const socket = await rawClient(url);
  const { seal, open } = recordCodec(secrets[0]);
  const records = [];
  socket.on("message", (frame) => records.push(open(frame)));
  return [await session(), { socket, records, seal, send: (type, payload) => socket.send(seal(type, payload)) }];
}

/** An honest session on a socket that the test plays by hand. */
export async function onMockSocket(limits) {
  const secrets = newSecrets();
  const socket = { bufferedAmount: 0, frames: [], send: (frame) => socket.frames.push(Buffer.from(frame)) };
  const start = (events) => Object.assign(socket, { events, close: (code) => events.closed(code) });
  const { open } = await sessionOver(start, secrets[1], limits);
  return [open(), socket, recordCodec(secrets[0])];
}
