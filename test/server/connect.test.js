import { connect, Issuer, prepareLogin, ServerIdentity } from "abke";
import { describe, expect, test, vi } from "vitest";
import { urlToDial } from "../../dist/channel/address.js";
import { here } from "../../dist/engine/runner.js";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { STEPS, VERSIONS } from "../login/support.js";
import {
  greet,
  issuer,
  logIn,
  member,
  middleman,
  pausedLogin,
  schema,
  serve,
  serveBehind,
  stranger,
} from "./login-support.js";
import { codeOf, failure, framed, KiB, MiB, rawServer, u32, until } from "./support.js";

const never = () => new Promise(() => {});

describe("a login", () => {
  test("gives both sides a channel and one key, and tells the server only the policy", async () => {
    const server = await serve();
    const approve = vi.fn(() => true);
    const session = await logIn(`${server.url}/?room=1`, { approve });
    expect(approve.mock.calls[0][0]).toEqual({
      audience: server.url,
      issuers: ["harbour_club"],
      policy: "member",
      tree: { type: "flag", field: { type: "field", name: "member" } },
      sentences: ['You are listed as "member".'],
      summary: 'that you are listed as "member"',
    });
    await session.send(Uint8Array.of(1, 2));
    expect(await session.receive()).toEqual(Uint8Array.of(1, 2));

    const [theirs] = server.sessions;
    expect(Object.keys(theirs)).toEqual(["pseudonym", "policy", "issuers", "request"]);
    expect(theirs.pseudonym).toBeUndefined();
    expect([theirs.policy, theirs.request.url]).toEqual(["member", "/?room=1"]);
    expect(theirs.issuers).toEqual([{ name: "harbour_club", keyId: issuer.publicKey.id }]);
    const again = await logIn(server.url);
    expect(await theirs.exportKey("app", 32)).toEqual(await session.exportKey("app", 32));
    expect(await again.exportKey("app", 32)).not.toEqual(await session.exportKey("app", 32));
    await Promise.all([session.close(), again.close()]);
    expect(server.errors).toEqual([]);
  });

  test("loads the names of countries only for an approve that reads the words", async ({ onTestFinished }) => {
    const server = await serve({ policy: "country != Uruguay" });
    const names = vi.spyOn(Intl, "DisplayNames");
    onTestFinished(() => names.mockRestore());
    await (await logIn(server.url, { approve: ({ policy }) => policy.includes("Uruguay") })).close();
    expect(names).not.toHaveBeenCalled();
    await (await logIn(server.url, { approve: ({ summary }) => summary.includes("Uruguay") })).close();
    expect(names).toHaveBeenCalledOnce();
  });

  test.for(VERSIONS)(
    "reports each message of version %i to onHandshake, whose exceptions change nothing",
    async (version, { onTestFinished }) => {
      const relay = await middleman(undefined, version);
      const server = await serveBehind(relay);
      const printed = vi.spyOn(console, "error").mockImplementation(() => {});
      onTestFinished(() => printed.mockRestore());
      const seen = [];
      function onHandshake(message) {
        seen.push(message);
        throw new Error("observer");
      }
      expect(await greet(relay.url, { onHandshake })).toBe("hello");
      const { frames } = relay.connections[0];
      const expected = STEPS[version].map((name, index) => {
        return {
          name,
          direction: index % 2 ? "received" : "sent",
          bytes: frames[name].length - 4,
          ms: expect.any(Number),
        };
      });
      expect(seen).toEqual(expected);
      expect(printed).toHaveBeenCalledTimes(expected.length);
      expect(server.metrics().timings).toMatchObject({ open: { count: version > 1 ? 0 : 1 }, accept: { count: 1 } });
    },
  );

  test("carries a challenge of many frames", async () => {
    const wide = await Issuer.create({
      name: "wide",
      schema: { a: { type: "uint", bits: 64 }, b: { type: "uint", bits: 64 } },
    });
    const gates = 20_000;
    const line = (index) => {
      const [left, right] = [index ? 127 + index : 0, (index * 7 + 1) % 128];
      return `2 1 ${left} ${right} ${128 + index} ${index % 2 ? "XOR" : "AND"}`;
    };
    const circuits = {
      mix: [
        `${gates} ${gates + 128}`,
        "2 64 64",
        "1 1",
        "",
        ...Array.from({ length: gates }, (_, index) => line(index)),
      ].join("\n"),
    };
    const server = await serve({ issuers: [wide.publicKey], policy: "mix(a, b) == 1 or a == 0", circuits });
    const sizes = {};
    const onHandshake = ({ name, bytes }) => (sizes[name] = bytes);
    const credentials = [await wide.issue({ a: 0, b: 5 })];
    expect(await greet(server.url, { credentials, circuits, onHandshake })).toBe("hello");
    expect(sizes.challenge).toBeGreaterThan(128 * KiB);
  });

  test("takes a window of records that a server sends at once", async () => {
    const onSession = (session) => Promise.all([session.send(new Uint8Array(3 * MiB)), session.close()]);
    const session = await logIn((await serve({ onSession })).url);
    expect(await session.receive()).toHaveLength(3 * MiB);
    expect(await session.receive()).toBeUndefined();
  });

  test("draws only one module's key shares after it starts to dial", async ({ onTestFinished }) => {
    const other = await Issuer.create({ name: "other", schema, scheme: "ibe" });
    const credentials = [member, await other.issue({ member: true, country: "Portugal" })];
    const calls = vi.spyOn(here, "call");
    onTestFinished(() => calls.mockRestore());
    (await PreparedLogin.prepare({ credentials }, () => calls.mockClear())).discard();
    expect(calls.mock.calls.filter(([{ name }]) => name === "login.hello")).toHaveLength(1);
  });

  test("can be prepared before it dials, once", async () => {
    const server = await serve();
    const login = await prepareLogin({ credentials: [member] });
    expect(server.metrics().requests).toBe(0);
    expect(await codeOf(login.connect(server.url, {}))).toBe("INVALID_ARGUMENT");
    const attempts = await Promise.allSettled([0, 1].map(() => login.connect(server.url, { approve: () => true })));
    expect(attempts[1].reason.code).toBe("INVALID_ARGUMENT");
    await attempts[0].value.close();
    expect(server.metrics()).toMatchObject({ requests: 1, logins: 1 });

    const discarded = await prepareLogin({ credentials: [member] });
    discarded.discard();
    expect(await codeOf(discarded.connect(server.url, { approve: () => true }))).toBe("INVALID_ARGUMENT");
  });
});

describe("a decline", () => {
  test("looks the same on the wire whatever its reason, and is not retried", async () => {
    const relay = await middleman();
    const server = await serveBehind(relay);
    const other = await Issuer.create({ name: "other", schema });
    const values = { member: true, country: "Portugal" };
    const reasons = [
      ["DECLINED", { approve: () => false }],
      ["DECLINED", { approve: () => "yes" }],
      ["DECLINED", { approve: () => JSON.parse("{") }],
      ["DECLINED", { approve: () => Promise.reject(new Error("no dialog")) }],
      ["NOT_SATISFIED", { credentials: [stranger] }],
      ["EXPIRED", { credentials: [await issuer.issue(values, { expires: "2001-01-01" })] }],
      ["WRONG_AUTHORITY", { credentials: [await other.issue(values)] }],
      ["WRONG_AUTHORITY", { credentials: [] }],
    ];
    for (const [code, options] of reasons) expect(await codeOf(logIn(relay.url, options))).toBe(code);

    const traces = relay.connections.map(async ({ log, closed }) => {
      const how = await closed;
      return JSON.stringify([log.map(([name, frame]) => [name, frame.length]), how]);
    });
    expect(traces).toHaveLength(reasons.length);
    expect(new Set(await Promise.all(traces)).size).toBe(1);
    await until(() => server.errors.length === reasons.length);
    expect(server.metrics().failures).toEqual({ DECLINED: reasons.length });
    expect(server.sessions).toEqual([]);
  });

  test("closes the socket before its reason is worked out", async ({ onTestFinished }) => {
    const { WebSocket } = await import("ws");
    const close = vi.spyOn(WebSocket.prototype, "close");
    onTestFinished(() => close.mockRestore());
    const server = await serve();
    const seen = [];
    const onHandshake = ({ name }) =>
      seen.push([name, close.mock.contexts.some(({ url }) => url?.startsWith(server.url))]);
    await failure(logIn(server.url, { credentials: [stranger], onHandshake }));
    expect(seen.at(-1)).toEqual(["decline", true]);
  });

  test("has lost its socket before its reason is worked out, so that no last packet waits for that", async () => {
    const { WebSocket } = await import("ws");
    const server = await serve();
    const close = vi.spyOn(WebSocket.prototype, "close");
    const call = here.call;
    let state;
    const calls = vi.spyOn(here, "call").mockImplementation((operation, input, suite) => {
      if (operation.name === "login.explain") state = close.mock.contexts.find(({ url }) => url)?.readyState;
      return call(operation, input, suite);
    });
    await failure(logIn(server.url, { credentials: [stranger] }));
    for (const spy of [close, calls]) spy.mockRestore();
    expect(state).toBe(WebSocket.CLOSED);
  });
});

describe("giving up", () => {
  test("a timeout interrupts a pending approve, and tells it so", async () => {
    const server = await serve();
    const approve = vi.fn(never);
    await greet(server.url);
    expect(await codeOf(logIn(server.url, { approve, timeout: 2500 }))).toBe("TIMEOUT");
    await until(() => approve.mock.calls[0][1].signal.aborted && server.metrics().active.connections === 0);
  });

  test("after an abort, a late approval sends nothing", async () => {
    const relay = await middleman();
    await serveBehind(relay);
    const controller = new AbortController();
    const { login, answer } = await pausedLogin(relay.url, { signal: controller.signal });
    controller.abort();
    answer(true);
    expect(await codeOf(login)).toBe("ABORTED");
    const [code] = await relay.connections[0].closed;
    expect([code, Object.keys(relay.connections[0].frames)]).toEqual([1000, ["hello", "offer"]]);
  });

  test("an early abort dials nothing, and a late one leaves the session alone", async () => {
    const server = await serve();
    expect(await codeOf(logIn(server.url, { signal: AbortSignal.abort() }))).toBe("ABORTED");
    const controller = new AbortController();
    const session = await logIn(server.url, { signal: controller.signal });
    controller.abort();
    await session.send("still open");
    expect(await session.receive()).toBe("still open");
    expect(server.metrics().requests).toBe(1);
  });

  test("a server that never answers meets the timeout", async () => {
    expect(await codeOf(logIn(await rawServer(() => {}), { timeout: 300 }))).toBe("TIMEOUT");
  });
});

describe("a server that is not one", () => {
  test.for([
    ["sends text", "PEER_MISBEHAVED", (socket) => socket.send("hello")],
    ["sends an oversized frame", "PEER_MISBEHAVED", (socket) => socket.send(Buffer.alloc(MiB))],
    [
      "announces 4 GiB",
      "PEER_MISBEHAVED",
      (socket) => socket.send(Buffer.concat([u32(2 ** 32 - 9), Buffer.alloc(64 * KiB - 4)])),
    ],
    ["sends nonsense", "PEER_MISBEHAVED", (socket) => socket.send(framed(Buffer.alloc(2000, 1)))],
    ["closes cleanly", "CONNECTION", (socket) => socket.close(1000)],
    ["has another version", "UNSUPPORTED_VERSION", (socket) => socket.close(4003)],
  ])("one that %s gives %s", async ([, code, behave]) => {
    const approve = vi.fn();
    expect(await codeOf(logIn(await rawServer(behave), { approve, timeout: 10_000 }))).toBe(code);
    expect(approve).not.toHaveBeenCalled();
  });

  test("one that floods a client while it approves is dropped", async () => {
    const flood = Array(20).fill(Buffer.alloc(64 * KiB));
    const relay = await middleman((frame, name) => (name === "offer" ? [frame, ...flood] : [frame]));
    await serveBehind(relay);
    expect((await failure(logIn(relay.url, { approve: never, timeout: 10_000 }))).message).toContain("out of turn");
  });

  test("one that has closed gives CONNECTION", async () => {
    const server = await serve();
    await server.close();
    const error = await failure(logIn(server.url));
    expect([error.code, error.message]).toEqual(["CONNECTION", expect.stringContaining(server.url)]);
  });

  test("only the pinned identity is accepted", async () => {
    const [identity, impostor] = [await ServerIdentity.create(), await ServerIdentity.create()];
    const serverKey = identity.publicKey;
    expect(await greet((await serve({ identity })).url, { serverKey })).toBe("hello");
    for (const options of [{ identity: impostor }, {}]) {
      const { url } = await serve(options);
      expect(await codeOf(logIn(url, { serverKey }))).toBe("PEER_MISBEHAVED");
      const prepared = await prepareLogin({ credentials: [member], serverKey });
      expect(await codeOf(prepared.connect(url, { approve: () => true }))).toBe("PEER_MISBEHAVED");
    }
  });
});

describe("options", () => {
  test("bad ones are refused before dialling", async () => {
    const server = await serve();
    const bad = [
      { approve: undefined },
      { credentials: member },
      { serverkey: "misspelt" },
      { timeout: 0 },
      { timeout: 2 ** 31 },
      { signal: {} },
      { limits: { messageBytes: -1 } },
      { limits: { connections: 1 } },
      { onHandshake: true },
    ];
    for (const options of bad) expect(await codeOf(logIn(server.url, options))).toBe("INVALID_ARGUMENT");
    for (const url of [undefined, "", "not a url", "data:,"]) expect(await codeOf(logIn(url))).toBe("INVALID_ARGUMENT");
    expect(await codeOf(connect(server.url))).toBe("INVALID_ARGUMENT");
    expect(server.metrics().requests).toBe(0);
  });

  // Only the check itself is called: nothing here dials.
  test("plain ws:// is for loopback, unless the server's key is pinned", () => {
    const allowed = ["wss://chat.example", "https://chat.example", "ws://localhost:1", "ws://127.1.2.3", "ws://[::1]"];
    for (const url of allowed) expect(urlToDial(url, { pinned: false }).protocol).toMatch(/^wss?:$/);
    const hosts = ["chat.example", "localhost.example", "127.0.0.1.example", "localhost@chat.example", "192.0.2.1"];
    for (const url of hosts.flatMap((host) => [`ws://${host}`, `http://${host}`])) {
      expect(() => urlToDial(url, { pinned: false })).toThrow(/serverKey/);
      expect(urlToDial(url, { pinned: true }).protocol).toBe("ws:");
    }
  });
});
