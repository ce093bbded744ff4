import { createHash, hkdfSync, randomBytes } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import {
  againstPeer,
  BYTES,
  CLOSE,
  newSecrets,
  onMockSocket,
  PIECE,
  PING,
  PONG,
  pair,
  TEXT,
} from "./channel-support.js";
import { codeOf, failure, KiB, MiB, settled, sleep, until } from "./support.js";

const same = (a, b) => Buffer.from(a).equals(b);

describe("messages", () => {
  test("strings arrive as strings and bytes as bytes, in order", async () => {
    const [left, right] = await pair();
    const messages = ["", new Uint8Array(), "\ufeffcafé 🔑\0", Uint8Array.of(0, 255), "🔑".repeat(40_000)];
    for (const message of messages) left.send(message);
    left.close();
    const received = [];
    for await (const message of right) received.push(message);
    expect(received).toEqual(messages);
  });

  test.for([64 * KiB - 1, 64 * KiB, 64 * KiB + 1, 128 * KiB, MiB, 16 * MiB])("%i bytes arrive whole", async (size) => {
    const [left, right] = await pair();
    const message = randomBytes(size);
    await left.send(message);
    const received = await right.receive();
    expect(same(received, message)).toBe(true);
    expect(received.buffer.byteLength).toBe(size);
  });

  test("a message is copied when it is sent", async () => {
    const [left, right] = await pair();
    const message = new Uint8Array(3 * MiB).fill(7);
    left.send(message);
    message.fill(0);
    expect((await right.receive()).includes(0)).toBe(false);
  });

  test("a bad or oversized message is refused, and the session goes on", async () => {
    const [left, right] = await pair();
    for (const bad of [5, undefined, {}, "\ud800"]) expect(await codeOf(left.send(bad))).toBe("INVALID_ARGUMENT");
    const error = await failure(left.send(new Uint8Array(16 * MiB + 1)));
    expect([error.code, error.message]).toEqual(["LIMIT_EXCEEDED", expect.stringContaining("16777216")]);
    await left.send("still here");
    expect(await right.receive()).toBe("still here");
  });

  test("a message past the receiver's limit ends the session on both sides", async () => {
    const [left, right] = await pair({}, { messageBytes: 100_000 });
    await left.send(new Uint8Array(100_000));
    expect(await right.receive()).toHaveLength(100_000);
    left.send(new Uint8Array(100_001));
    expect(await codeOf(right.receive())).toBe("LIMIT_EXCEEDED");
    expect(await codeOf(left.receive())).toBe("LIMIT_EXCEEDED");
  });

  test("receives that wait together are answered in order", async () => {
    const [left, right] = await pair();
    const waiting = Promise.all([right.receive(), right.receive(), right.receive()]);
    left.send("a");
    left.send("b");
    left.close();
    expect(await waiting).toEqual(["a", "b", undefined]);
  });

  test("another implementation reads and writes the records", async () => {
    const [session, peer] = await againstPeer();
    peer.send(PIECE, Buffer.alloc(64 * KiB, "a"));
    peer.send(TEXT, "b");
    expect(await session.receive()).toBe(`${"a".repeat(64 * KiB)}b`);
    session.send(new Uint8Array(64 * KiB + 2));
    session.close();
    await until(() => peer.records.length === 3);
    const shapes = peer.records.map(({ type, payload }) => [type, payload.length]);
    expect(shapes).toEqual([
      [PIECE, 64 * KiB],
      [BYTES, 2],
      [CLOSE, 0],
    ]);
    peer.send(CLOSE);
    expect(await session.closed).toBeUndefined();
  });
});

describe("exportKey", () => {
  test("both sides agree, and each label, length and session differs", async () => {
    const [left, right] = await pair();
    const [other] = await pair();
    expect(await left.exportKey("app", 32)).toEqual(await right.exportKey("app"));
    const keys = [left.exportKey("app"), left.exportKey("apq"), left.exportKey("app", 33), other.exportKey("app")];
    const starts = (await Promise.all(keys)).map((key) => key.subarray(0, 16).join());
    expect(new Set(starts).size).toBe(4);
  });

  test("it is the documented HKDF, for a label of any length", async () => {
    const secrets = newSecrets();
    const [left] = await pair({}, {}, secrets);
    const label = "long ".repeat(1000);
    const info = [Buffer.from("abke v1 export"), Buffer.of(1, 44), createHash("sha256").update(label).digest()];
    const expected = hkdfSync("sha256", secrets[0].exporter, "", Buffer.concat(info), 300);
    expect(await left.exportKey(label, 300)).toEqual(new Uint8Array(expected));
  });

  test("bad arguments are refused", async () => {
    const [left] = await pair();
    expect(await left.exportKey("a", 8160)).toHaveLength(8160);
    for (const args of [["a", 0], ["a", 8161], ["a", 1.5], [3], ["\ud800"]]) {
      expect(await codeOf(left.exportKey(...args))).toBe("INVALID_ARGUMENT");
    }
  });
});

describe("flow control", () => {
  test("both sides can send a message larger than the window before either reads", async () => {
    const ends = await pair();
    const message = randomBytes(9 * MiB);
    await Promise.all(ends.map((end) => end.send(message)));
    for (const end of ends) expect(same(await end.receive(), message)).toBe(true);
  });

  test.for([
    { size: 100 * KiB, count: 100, most: 23 },
    { size: 0, count: 9000, most: 8192 },
  ])("a reader that stops holds back a sender of $size-byte messages", async ({ size, count, most }) => {
    const [left, right] = await pair();
    let sent = 0;
    for (let index = 0; index < count; index++) left.send(new Uint8Array(size)).then(() => sent++);
    await until(() => sent > 0);
    expect(await settled(() => sent)).toBeLessThanOrEqual(most);
    for (let index = 0; index < count; index++) await right.receive();
    await until(() => sent === count);
  });

  test("sends that pile up unawaited end the session at the limit", async () => {
    const [left] = await pair({ unsentBytes: 3 * MiB });
    for (let index = 0; index < 8; index++) left.send(new Uint8Array(MiB));
    expect((await left.closed).code).toBe("LIMIT_EXCEEDED");
    expect(await codeOf(left.send("more"))).toBe("LIMIT_EXCEEDED");
  });
});

describe("closing", () => {
  test("queued messages reach a slow reader first", async () => {
    const [left, right] = await pair();
    for (let index = 0; index < 6; index++) left.send(new Uint8Array(MiB).fill(index));
    const closing = left.close();
    const firsts = [];
    for await (const message of right) {
      firsts.push(message[0]);
      await sleep(20);
    }
    await closing;
    expect(firsts).toEqual([0, 1, 2, 3, 4, 5]);
    expect([await left.closed, await right.closed]).toEqual([undefined, undefined]);
  });

  test("both sides can close at once, with data queued", async () => {
    const ends = await pair();
    for (const end of ends) for (let index = 0; index < 3; index++) end.send(new Uint8Array(2 * MiB));
    await Promise.all(ends.map((end) => end.close()));
    expect(await Promise.all(ends.map((end) => end.closed))).toEqual([undefined, undefined]);
  });

  test("afterwards receive gives undefined, send fails, and close does nothing", async () => {
    const ends = await pair();
    const waiting = ends[0].receive();
    await ends[0].close();
    expect(await waiting).toBeUndefined();
    for (const end of ends) {
      expect(await end.receive()).toBeUndefined();
      expect(await codeOf(end.send("late"))).toBe("CONNECTION");
      await end.close();
    }
  });

  test("a reader that never reads cannot hold a close up", async () => {
    const [left] = await pair({ closeTimeout: 200 });
    const sends = Array.from({ length: 5 }, () => left.send(new Uint8Array(MiB)));
    await left.close();
    expect((await left.closed).code).toBe("TIMEOUT");
    expect(await codeOf(sends[4])).toBe("TIMEOUT");
  });

  test("a cut is an error, after the messages that came before it", async () => {
    const [session, peer] = await againstPeer();
    peer.send(TEXT, "pay 100");
    peer.socket.close(1000);
    await session.closed;
    expect(await session.receive()).toBe("pay 100");
    expect(await codeOf(session.receive())).toBe("CONNECTION");
  });

  test("nothing after a close record is delivered", async () => {
    const [session, peer] = await againstPeer();
    peer.send(CLOSE);
    peer.send(TEXT, "late");
    expect(await session.closed).toBeUndefined();
    expect(await session.receive()).toBeUndefined();
  });
});

describe("heartbeat", () => {
  test("a silent peer is dropped", async () => {
    const [session, peer] = await againstPeer({ heartbeat: 30 });
    expect(await codeOf(session.receive())).toBe("TIMEOUT");
    expect(await peer.socket.closed).toBe(4004);
    expect(peer.records.map(({ type }) => type)).toEqual([PING]);
  });

  test("a peer with a full window, no reader and timers that never fire stays", async () => {
    const [left, right] = await pair({ heartbeat: 250 }, { heartbeat: 3_600_000 });
    for (let index = 0; index < 4; index++) left.send(new Uint8Array(MiB));
    await sleep(1500);
    for (let index = 0; index < 4; index++) expect(await right.receive()).toHaveLength(MiB);
  });

  test("beats that come late, as in a background tab, drop nobody", async ({ onTestFinished }) => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "performance", "Date"] });
    onTestFinished(() => vi.useRealTimers());
    const [session, socket, { seal }] = await onMockSocket();
    for (let beat = 1; beat <= 5; beat++) {
      vi.setSystemTime(Date.now() + 3_600_000);
      vi.advanceTimersToNextTimer();
      await until(() => socket.frames.length === beat);
      socket.events.message(seal(PONG));
      socket.events.message(seal(TEXT, "alive"));
      expect(await session.receive()).toBe("alive");
    }
  });
});
