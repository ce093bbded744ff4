// Raw sockets against the server's limits and deadlines.

import { once } from "node:events";
import { connect as connectTcp } from "node:net";
import { describe, expect, test, vi } from "vitest";
import { VERSIONS } from "../login/support.js";
import { greet, helloFrame, logIn, middleman, pausedLogin, serve, serveBehind } from "./login-support.js";
import { codeOf, failure, framed, KiB, rawClient, u32, until } from "./support.js";

const hellos = { 1: await helloFrame(1), 2: await helloFrame(2) };
const hello = hellos[2];
const announce = (length) => Buffer.concat([u32(length), Buffer.alloc(64 * KiB - 4)]);

describe.for(VERSIONS)("nonsense closes a connection of version %i at once", (version) => {
  const hello = hellos[version];
  test.for([
    ["a text frame", 4000, ["hello"]],
    ["an empty frame", 4000, [Buffer.alloc(0)]],
    ["an empty message", 4000, [u32(0)]],
    ["an oversized frame", 1009, [Buffer.alloc(64 * KiB + 18)]],
    ["a hello that is said to be long", 4000, [announce(100_000)]],
    ["a hello in small frames", 4000, [hello.subarray(0, 100)]],
    ["a hello with bytes after it", 4000, [Buffer.concat([hello, Buffer.of(0)])]],
    ["a hello cut short", 4000, [framed(hello.subarray(4, 100))]],
    ["a hello of version 3", 4003, [framed(Buffer.concat([Buffer.of(3), hello.subarray(5)]))]],
    ["a hello of the other version", 4003, [hellos[3 - version]]],
    ["a key that is said to be long", 4000, [hello, announce(10_000_000)]],
    ["a key of zeros", 4000, [hello, framed(Buffer.alloc(200))]],
  ])("%s", async ([, code, frames]) => {
    const server = await serve({ limits: { helloTimeout: 5000, approvalTimeout: 5000 } });
    const socket = await rawClient(server.url, { protocols: [`abke.v${version}`] });
    for (const frame of frames) socket.send(frame);
    expect(await socket.closed).toBe(code);
    await until(() => server.errors.length);
    expect(server.errors).toMatchObject([{ routine: true }]);
    expect(await greet(server.url)).toBe("hello");
  });

  test.for([0, 64 * KiB])("frames of %i bytes, while admit decides", async (size) => {
    const server = await serve({ admit: () => new Promise(() => {}), limits: { stepTimeout: 5000 } });
    const socket = await rawClient(server.url);
    for (let index = 0; index < (size ? 2 : 1000); index++) socket.send(Buffer.alloc(size));
    expect(await socket.closed).toBe(4000);
  });

  test("a frame in endless empty fragments", async () => {
    const socket = await rawClient((await serve({ limits: { helloTimeout: 5000 } })).url);
    for (let index = 0; index < 300; index++) socket.send(Buffer.alloc(0), { fin: false });
    expect(await socket.closed).toBe(1008);
  });
});

describe("the upgrade", () => {
  test.for([
    [["abke.v1", "abke.v2", "abke.v3"], "abke.v2"],
    [["abke.v3", "abke.v1"], "abke.v1"],
  ])("has no compression, and of %j picks %s", async ([protocols, picked]) => {
    const socket = await rawClient((await serve()).url, { protocols, perMessageDeflate: true });
    expect([socket.protocol, socket.extensions]).toEqual([picked, ""]);
  });

  test("another version gets a close code, and anything else an HTTP error", async () => {
    const { url } = await serve({ path: "/login", limits: { helloTimeout: 5000 } });
    expect(await (await rawClient(url, { protocols: ["abke.v3"] })).closed).toBe(4003);
    expect((await failure(rawClient(url, { protocols: ["chat"] }))).message).toContain("400");
    expect((await failure(logIn(`${url}/other`))).message).toContain("404");
    expect((await fetch(url.replace("ws", "http"))).status).toBe(426);
  });
});

describe("deadlines", () => {
  test("for the upgrade and the hello", async () => {
    const server = await serve({ limits: { helloTimeout: 300 } });
    const tcp = connectTcp(Number(new URL(server.url).port), "127.0.0.1").resume();
    await once(tcp, "close");
    expect(await (await rawClient(server.url)).closed).toBe(4004);
  });

  test("for approval, during which the connection is kept alive", async () => {
    const server = await serve({ limits: { approvalTimeout: 400, heartbeat: 50 } });
    expect(await codeOf((await pausedLogin(server.url)).login)).toBe("TIMEOUT");
    const socket = await rawClient(server.url);
    socket.send(hello);
    await once(socket, "ping");
  });

  test.for([
    ["commit", 1],
    ["reveal", 1],
    ["finish", 2],
  ])("for %s", async ([stalled, version]) => {
    const relay = await middleman((frame, name) => (name === stalled ? [] : [frame]), version);
    const server = await serveBehind(relay, { limits: { stepTimeout: 500 } });
    expect(await codeOf(logIn(relay.url).then((session) => session.receive()))).toBe("TIMEOUT");
    await until(() => server.metrics().active.logins === 0);
    expect(server.errors[0].error.message).toContain("stepTimeout");
  });

  test("for the answer to a close", async () => {
    const server = await serve();
    const socket = await rawClient(server.url);
    socket.pause();
    socket.send("nonsense");
    await expect.poll(() => server.metrics().active.connections, { timeout: 15_000 }).toBe(0);
  });
});

describe("a full server", () => {
  test("answers BUSY past the limit on connections, until one ends", async () => {
    const server = await serve({ limits: { connections: 2 } });
    const sockets = [await rawClient(server.url), await rawClient(server.url)];
    expect(await codeOf(logIn(server.url))).toBe("BUSY");
    sockets[0].close();
    await until(() => server.metrics().active.connections === 1);
    expect(await greet(server.url)).toBe("hello");
  });

  test("answers BUSY past the limit on logins, at the door and at the key", async () => {
    const relay = await middleman((frame, name) => (name === "challenge" ? [] : [frame]));
    const server = await serveBehind(relay, { limits: { logins: 1 } });
    const waiting = await pausedLogin(relay.url, { timeout: 10_000 });
    const controller = new AbortController();
    const stalled = failure(logIn(relay.url, { signal: controller.signal }));
    await until(() => server.metrics().active.logins === 1);
    expect(await codeOf(logIn(relay.url, { approve: () => false }))).toBe("BUSY");
    waiting.answer(true);
    expect(await codeOf(waiting.login)).toBe("BUSY");
    controller.abort();
    await stalled;
    await until(() => server.metrics().active.logins === 0);
  });

  test("keeps only so many refused sockets", async ({ onTestFinished }) => {
    const server = await serve({ limits: { connections: 1 } });
    await rawClient(server.url);
    // With the clock stopped, refused sockets that never answer their close stay.
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const headers =
      "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: abke.v1";
    for (let index = 0; index < 512; index++) {
      const tcp = connectTcp(Number(new URL(server.url).port), "127.0.0.1").on("error", () => {});
      onTestFinished(() => tcp.destroy());
      tcp.write(`GET / HTTP/1.1\r\nHost: a\r\n${headers}\r\nSec-WebSocket-Key: ${"A".repeat(22)}==\r\n\r\n`);
      await once(tcp, "data");
    }
    expect((await failure(rawClient(server.url))).message).toContain("503");
    expect(await codeOf(logIn(server.url))).toBe("BUSY");
  });

  test("idle sockets and bare hellos hold no login's place, and no garbling", async () => {
    const server = await serve({ limits: { logins: 1 } });
    const sockets = await Promise.all(Array.from({ length: 200 }, () => rawClient(server.url)));
    for (const socket of sockets.slice(0, 20)) socket.send(hello);
    await until(() => server.metrics().timings.offer.count === 20);
    expect(server.metrics()).toMatchObject({ active: { connections: 200, logins: 0 }, batches: 0 });
    expect(await greet(server.url)).toBe("hello");
    expect(server.metrics().garbledAhead).toBe(0);
  });
});
