// A peer, or someone on the path, breaks the rules of the records.

import { expect, test } from "vitest";
import { againstPeer, BYTES, CLOSE, CREDIT, onMockSocket, PIECE, PING, PONG, TEXT } from "./channel-support.js";
import { codeOf, failure, KiB, MiB, u32, until } from "./support.js";

const FULL = Buffer.alloc(64 * KiB);

function flipped(frame, at) {
  frame[(frame.length + at) % frame.length] ^= 1;
  return frame;
}

/** Each gives the frames to send, and part of the message that they must cause. */
const CHEATS = {
  "a changed record": [({ seal }) => [flipped(seal(TEXT, "pay 100"), 5)], "forged"],
  "a changed tag": [({ seal }) => [flipped(seal(TEXT, "pay 100"), -1)], "forged"],
  "a record cut short": [({ seal }) => [seal(TEXT, "pay 100").subarray(0, 10)], "forged"],
  "a dropped record": [({ seal }) => [seal(TEXT, "a"), seal(TEXT, "b")].slice(1), "forged"],
  "swapped records": [({ seal }) => [seal(TEXT, "a"), seal(TEXT, "b")].reverse(), "forged"],
  "a good record after a bad one": [({ seal }) => [flipped(seal(TEXT, "a"), 1), seal(TEXT, "b")], "forged"],
  "a forged close": [() => [Buffer.alloc(17, CLOSE)], "forged"],
  "an empty frame": [() => [Buffer.alloc(0)], "forged"],
  "a text frame": [() => ["hello"], "text frame"],
  "an oversized frame": [({ seal }) => [seal(BYTES, Buffer.alloc(64 * KiB + 1))], "bad frame"],
  "an unknown type": [({ seal }) => [seal(7)], "no known form"],
  "a ping with a payload": [({ seal }) => [seal(PING, "x")], "no known form"],
  "a close with a payload": [({ seal }) => [seal(CLOSE, "x")], "no known form"],
  "a short credit": [({ seal }) => [seal(CREDIT, "x")], "no known form"],
  "a string that is not UTF-8": [({ seal }) => [seal(TEXT, [0xff])], "UTF-8"],
  "an empty piece": [({ seal }) => [seal(PIECE)], "short"],
  "credit for nothing": [({ seal }) => [seal(CREDIT, u32(MiB / 4))], "not due"],
  "a credit of 0": [({ seal }) => [seal(CREDIT, u32(0))], "not due"],
  "a pong with no ping": [({ seal }) => [seal(PONG)], "not sent"],
  "a flood of pings": [({ seal }) => Array.from({ length: 1000 }, () => seal(PING)), "pings"],
};

test.for(Object.keys(CHEATS))("%s ends the session, and nothing is delivered", async (name) => {
  const [frames, cause] = CHEATS[name];
  const [session, peer] = await againstPeer();
  for (const frame of frames(peer)) peer.socket.send(frame);
  const error = await failure(session.receive());
  expect([error.code, error.message]).toEqual(["PEER_MISBEHAVED", expect.stringContaining(cause)]);
  expect(await peer.socket.closed).not.toBe(1000);
  expect(await codeOf(session.receive())).toBe("PEER_MISBEHAVED");
});

test("a repeated record is delivered once", async () => {
  const [session, peer] = await againstPeer();
  const frame = peer.seal(TEXT, "pay 100");
  peer.socket.send(frame);
  peer.socket.send(frame);
  expect(await session.receive()).toBe("pay 100");
  expect(await codeOf(session.receive())).toBe("PEER_MISBEHAVED");
});

test("a record sent back to its sender is refused", async () => {
  const [session, peer] = await againstPeer();
  peer.socket.on("message", (frame) => peer.socket.send(frame));
  await session.send("mine");
  expect(await codeOf(session.receive())).toBe("PEER_MISBEHAVED");
});

test.for([
  { size: 64 * KiB, count: 100, most: 32 },
  { size: 0, count: 10_000, most: 8192 },
])(
  "a peer that ignores the window gets at most $most messages of $size bytes stored",
  async ({ size, count, most }) => {
    const [session, socket, { seal }] = await onMockSocket();
    let error;
    session.closed.then((cause) => (error = cause));
    // Paced by pings, so that it is the window that stops the peer, and not the bound on unopened records.
    for (let sent = 0; sent < count && !error; sent += count / 20) {
      for (let index = 0; index < count / 20; index++) socket.events.message(seal(BYTES, Buffer.alloc(size)));
      socket.frames.length = 0;
      socket.events.message(seal(PING));
      await until(() => error || socket.frames.some((frame) => frame.length === 17));
    }
    expect(error?.message).toContain("window");
    let stored = 0;
    while (await session.receive().catch(() => undefined)) stored++;
    expect(stored).toBeLessThanOrEqual(most);
  },
);

test("frames that come faster than they can be opened are bounded", async () => {
  const [session, socket] = await onMockSocket();
  for (let index = 0; index < 20; index++) socket.events.message(FULL);
  expect((await session.closed).message).toContain("floods");
});

test("an oversized frame is refused on a socket that has no limit of its own, as in a browser", async () => {
  const [session, socket, { seal }] = await onMockSocket();
  socket.events.message(seal(BYTES, Buffer.alloc(64 * KiB + 1)));
  expect(await codeOf(session.receive())).toBe("PEER_MISBEHAVED");
});

test("a message with no end is refused at the limit", async () => {
  const [session, peer] = await againstPeer({ messageBytes: 256 * KiB });
  for (let index = 0; index < 5; index++) peer.send(PIECE, FULL);
  expect(await codeOf(session.receive())).toBe("LIMIT_EXCEEDED");
});

test("a peer that gives credit but does not read cannot fill the socket's buffer", async () => {
  const [session, socket, { seal }] = await onMockSocket();
  socket.send = (frame) => {
    socket.bufferedAmount += frame.length;
    if (++sent % 4 === 0) socket.events.message(seal(CREDIT, u32(4 * (64 * KiB + 256))));
  };
  let sent = 0;
  expect(await codeOf(session.send(new Uint8Array(16 * MiB)))).toBe("PEER_MISBEHAVED");
  expect(socket.bufferedAmount).toBeLessThan(5 * MiB);
});
