import { Issuer, policy } from "abke";
import { createServer } from "abke/server";
import { describe, expect, test, vi } from "vitest";
import { Audiences } from "../../dist/server/login/audience.js";
import {
  baseOptions,
  echo,
  greet,
  helloFrame,
  issuer,
  logIn,
  node,
  pausedLogin,
  schema,
  serve,
  stranger,
} from "./login-support.js";
import { codeOf, failure, MiB, rawClient, sleep, until } from "./support.js";

describe("options", () => {
  test.for([
    ["POLICY_SYNTAX", { policy: "member and" }],
    ["POLICY_INVALID", { policy: "membre" }],
    ["INVALID_ARGUMENT", { policy: undefined }],
    ["INVALID_ARGUMENT", { onSession: undefined }],
    ["INVALID_ARGUMENT", { issuers: [] }],
    ["INVALID_ARGUMENT", { issuers: [issuer] }],
    ["INVALID_ARGUMENT", { issuers: undefined }],
    ["INVALID_ARGUMENT", { port: undefined }],
    ["INVALID_ARGUMENT", { port: 65536 }],
    ["INVALID_ARGUMENT", { port: undefined, server: {} }],
    ["INVALID_ARGUMENT", { path: "login" }],
    ["INVALID_ARGUMENT", { audience: "chat.example" }],
    ["INVALID_ARGUMENT", { audience: [] }],
    ["INVALID_ARGUMENT", { origins: ["*"] }],
    ["INVALID_ARGUMENT", { identity: "key" }],
    ["INVALID_ARGUMENT", { admit: true }],
    ["INVALID_ARGUMENT", { workers: -1 }],
    ["INVALID_ARGUMENT", { limits: { logins: 0 } }],
    ["INVALID_ARGUMENT", { limits: { conections: 5 } }],
    ["INVALID_ARGUMENT", { orgins: [] }],
  ])("%s for bad ones (%#)", async ([code, options]) => {
    expect(await codeOf(createServer({ ...baseOptions, port: 0, ...options }))).toBe(code);
  });

  test("a port that is taken gives CONNECTION", async () => {
    const port = Number(new URL((await serve()).url).port);
    const error = await failure(serve({ port }));
    expect([error.code, error.message]).toEqual(["CONNECTION", expect.stringContaining("in use")]);
  });
});

describe("audience", () => {
  test("on loopback it may be left out, and both names work", async () => {
    const { url } = await serve();
    expect(url).toMatch(/^ws:\/\/127\.0\.0\.1:\d+$/);
    expect([await greet(url), await greet(url.replace("127.0.0.1", "localhost"))]).toEqual(["hello", "hello"]);
  });

  test("elsewhere it is needed", async () => {
    // The bad policy would stop the server before it listened, were the audience not checked first.
    const error = await failure(serve({ host: "0.0.0.0", policy: "(" }));
    expect([error.code, error.message]).toEqual(["INVALID_ARGUMENT", expect.stringContaining("audience")]);
  });

  test("it comes from the settings, never from Host", async () => {
    const server = await serve({ audience: "wss://chat.example" });
    expect(await codeOf(logIn(server.url))).toBe("PEER_MISBEHAVED");
    const socket = await rawClient(server.url, { headers: { Host: "other.example" } });
    socket.send(await helloFrame());
    await until(() => socket.frames.length === 1);
  });

  test("it is written as a client's URL would be", () => {
    const { given } = new Audiences(["WSS://Chat.Example:443/login", "https://chat.example", "ws://a.example:81"]);
    expect(given).toEqual(["wss://chat.example", "ws://a.example:81"]);
  });
});

describe("Origin", () => {
  const opens = (url, origin) =>
    rawClient(url, { origin }).then(
      () => true,
      (error) => (error.message.includes("403") ? false : Promise.reject(error)),
    );

  test("it must be an audience's own, or listed", async () => {
    const origins = ["https://app.example/", "chrome-extension://abc"];
    const { url } = await serve({ audience: ["wss://chat.example", "ws://lan.example:81"], origins });
    const good = [undefined, "https://chat.example", "http://lan.example:81", "https://app.example", origins[1]];
    const bad = ["http://chat.example", "https://chat.example:8", "https://chat.example.evil.example", "null"];
    for (const origin of good) expect(await opens(url, origin), origin).toBe(true);
    for (const origin of [...bad, "http://localhost:3000"]) expect(await opens(url, origin), origin).toBe(false);
  });

  test("with no audience, any loopback one will do", async () => {
    const { url } = await serve();
    for (const origin of ["http://localhost:5173", "https://127.0.0.1", "http://[::1]:8"]) {
      expect(await opens(url, origin), origin).toBe(true);
    }
    for (const origin of ["https://evil.example", "http://localhost.evil.example", "null"]) {
      expect(await opens(url, origin), origin).toBe(false);
    }
  });
});

describe("callbacks", () => {
  test("policy may depend on the request", async () => {
    const country = (request) => new URL(request.url, "ws://unused").searchParams.get("country");
    const server = await serve({ policy: async (request) => policy`country == ${country(request)}` });
    expect(await greet(`${server.url}?country=Liechtenstein`)).toBe("hello");
    expect(await codeOf(logIn(`${server.url}?country=Portugal`))).toBe("NOT_SATISFIED");
  });

  test.for([false, undefined, "yes"])("when admit answers %s, the client gets BUSY before any work", async (answer) => {
    const policyFor = vi.fn(() => "member");
    const server = await serve({ admit: async ({ url }) => url === "/in" || answer, policy: policyFor });
    const error = await failure(logIn(server.url));
    expect([error.code, error.message]).toEqual(["BUSY", expect.stringContaining("admit")]);
    expect([policyFor.mock.calls.length, server.metrics().timings.offer.count]).toEqual([0, 0]);
    expect(await greet(`${server.url}/in`)).toBe("hello");
  });

  test.for(["admit", "policy", "onSession"])("an exception in %s ends that connection alone", async (name) => {
    const thrown = new Error("a secret of the operator's");
    const usual = { admit: () => true, policy: () => "member", onSession: echo }[name];
    const callback = (argument) => {
      if ((argument.request ?? argument).url === "/throw") throw thrown;
      return usual(argument);
    };
    const server = await serve({ [name]: callback });
    const bystander = await logIn(server.url);
    const error = await failure(greet(`${server.url}/throw`));
    expect([error.code, error.message.includes("secret")]).toEqual(["INTERNAL", false]);
    await until(() => server.metrics().active.connections === 1);
    expect(server.errors).toEqual([{ error: thrown, routine: false }]);
    await bystander.send("unharmed");
    expect(await bystander.receive()).toBe("unharmed");
  });

  test.for([
    ["POLICY_SYNTAX", () => "member and"],
    ["INVALID_ARGUMENT", () => undefined],
    ["LIMIT_EXCEEDED", () => "member or ".repeat(30_000)],
    ["INTERNAL", () => new Promise(() => {})],
  ])("a policy function at fault is reported as %s, and not as routine", async ([code, policyFor]) => {
    const server = await serve({ policy: policyFor, limits: { stepTimeout: 200 } });
    expect(await codeOf(logIn(server.url))).toBe("INTERNAL");
    expect(server.errors).toMatchObject([{ code, routine: false }]);
  });

  test("a session outlives its handler, and a broadcast to one that has gone is harmless", async () => {
    const server = await serve({ onSession: () => {} });
    const [stays, leaves] = [await logIn(server.url), await logIn(server.url)];
    await leaves.close();
    await server.sessions[1].closed;
    for (const session of server.sessions) session.send("news");
    expect(await stays.receive()).toBe("news");
    expect(server.errors).toEqual([]);
  });

  test("a visitor who leaves in the middle of an echo is no error", async () => {
    const server = await serve({ onSession: (session) => session.closed.then(() => echo(session)) });
    const session = await logIn(server.url);
    session.send("and gone");
    await session.close();
    await until(() => server.metrics().active.connections === 0);
    expect(server.errors).toEqual([]);
  });

  test("only the operator's faults are printed, and onError cannot crash the process", async () => {
    const { code, stderr } = await node(`
      const base = { issuers: [issuerKey], policy: "member", port: 0, workers: 0 };
      const onErrors = [undefined, () => { throw new Error("sync fault"); }, () => Promise.reject(new Error("async fault"))];
      for (const onError of onErrors) {
        const server = await createServer({ ...base, onError, onSession() { throw new Error("handler fault"); } });
        await connect(server.url, { credentials: [credential], approve: () => false }).catch(() => {});
        await connect(server.url, { credentials: [credential], approve: () => true }).then((session) => session.closed);
        await server.close();
      }`).exited;
    const faults = ["handler fault", "sync fault", "sync fault", "async fault", "async fault"];
    expect([code, stderr.match(/(?<=Error: )\w+ fault/g), stderr.match(/^abke:/gm).length]).toEqual([0, faults, 5]);
  });
});

describe("setIssuers", () => {
  test("rotates keys, and leaves logins under way alone", async () => {
    const next = await Issuer.create({ name: "harbour_club", schema });
    const credentials = [await next.issue({ member: true, country: "Portugal" })];
    const server = await serve();
    expect(await codeOf(logIn(server.url, { credentials }))).toBe("WRONG_AUTHORITY");

    await server.setIssuers([issuer.publicKey, next.publicKey]);
    expect(await greet(server.url, { credentials })).toBe("hello");
    const { login, answer } = await pausedLogin(server.url);
    await server.setIssuers([next.publicKey]);
    answer(true);
    await (await login).close();
    expect(server.sessions.map(({ issuers }) => issuers[0].keyId)).toEqual([next.publicKey.id, issuer.publicKey.id]);
    expect(await codeOf(logIn(server.url))).toBe("WRONG_AUTHORITY");
  });

  test("a bad list, or a change to the array that was passed, changes nothing", async () => {
    const unfit = await Issuer.create({ name: "other", schema: { other: "flag" } });
    const issuers = [issuer.publicKey];
    const server = await serve({ issuers });
    issuers[0] = unfit.publicKey;
    expect(await codeOf(server.setIssuers([]))).toBe("INVALID_ARGUMENT");
    expect(await codeOf(server.setIssuers(issuers))).toBe("POLICY_INVALID");
    expect(await greet(server.url)).toBe("hello");
  });
});

test("metrics count outcomes, and hold only numbers", async () => {
  const server = await serve();
  await logIn(server.url);
  await failure(logIn(server.url, { credentials: [stranger] }));
  await until(() => server.metrics().active.connections === 1);
  const metrics = server.metrics();
  expect(metrics).toMatchObject({
    requests: 2,
    logins: 1,
    failures: { DECLINED: 1 },
    active: { sessions: 1, logins: 0 },
  });
  expect(metrics.timings).toMatchObject({ offer: { count: 2 }, accept: { count: 1 } });
  const leaves = (value) => (typeof value === "object" ? Object.values(value).flatMap(leaves) : [value]);
  expect(leaves(metrics).every(Number.isFinite)).toBe(true);
});

describe("close", () => {
  test("lets a login and a busy handler finish, delivers what is queued, and takes nobody new", async () => {
    async function onSession(session) {
      await sleep(600);
      session.send(new Uint8Array(3 * MiB));
    }
    const server = await serve({ onSession, limits: { drainTimeout: 60_000 } });
    const early = await logIn(server.url);
    const idle = await rawClient(server.url);
    const { login, answer } = await pausedLogin(server.url);
    const closing = server.close();
    expect(await idle.closed).toBe(1001);
    expect(await codeOf(logIn(server.url))).toBe("CONNECTION");
    answer(true);
    for (const session of [early, await login]) {
      expect(await session.receive()).toHaveLength(3 * MiB);
      expect(await session.receive()).toBeUndefined();
    }
    await closing;
    expect(server.metrics().active).toEqual({ connections: 0, logins: 0, sessions: 0, workers: 0 });
  });

  test("has a deadline", async () => {
    const server = await serve({ onSession: () => new Promise(() => {}), limits: { drainTimeout: 1000 } });
    const session = await logIn(server.url);
    const stalled = failure((await pausedLogin(server.url)).login);
    (await rawClient(server.url)).pause();
    await server.close();
    expect(await session.receive()).toBeUndefined();
    expect((await stalled).code).toBe("CONNECTION");
  });

  test("leaves no handle open, with workers and under --input-type=module", async () => {
    const result = await node(`
      const options = { issuers: [issuerKey], policy: "member", port: 0, workers: 2, onSession() {} };
      await createServer({ ...options, policy: "(" }).catch(() => {});
      const server = await createServer({ ...options, limits: { drainTimeout: 500 } });
      const logIn = (approve) => connect(server.url, { credentials: [credential], approve });
      await Promise.all([logIn(() => true), logIn(() => true), logIn(() => true), logIn(() => false).catch(() => {})]);
      await new Promise((asked) => logIn(() => new Promise(asked)).catch(() => {}));
      const { workers } = server.metrics().active;
      await server.close();
      setTimeout(() => process.exit(3), 5000).unref();
      console.log(workers);`).exited;
    expect(result).toEqual({ code: 0, stdout: "2\n", stderr: "" });
  });
});
