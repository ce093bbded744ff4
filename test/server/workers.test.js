import { Issuer } from "abke";
import { describe, expect, onTestFinished, test } from "vitest";
import { greet, logIn, node, pausedLogin, serve, stranger } from "./login-support.js";
import { codeOf, settled, until } from "./support.js";

/** The worker threads that start during this test. */
function watchThreads() {
  const threads = [];
  const note = (thread) => threads.push(thread);
  process.on("worker", note);
  onTestFinished(() => process.off("worker", note));
  return threads;
}

describe("under load", () => {
  test("with default settings, 100 logins at once all succeed, and refusals among them harm nobody", async () => {
    const server = await serve({ workers: undefined });
    const refused = Array.from({ length: 5 }, () => codeOf(logIn(server.url, { credentials: [stranger] })));
    const replies = await Promise.all(Array.from({ length: 100 }, () => greet(server.url)));
    expect(replies).toEqual(Array(100).fill("hello"));
    expect(await Promise.all(refused)).toEqual(Array(5).fill("NOT_SATISFIED"));
  });

  test("keys that arrive while a worker is busy are checked together, and each gets its own answer", async () => {
    const threads = watchThreads();
    const server = await serve({ workers: 1 });
    const paused = await Promise.all(Array.from({ length: 6 }, () => pausedLogin(server.url)));
    const [held, post] = [[], threads[0].postMessage.bind(threads[0])];
    threads[0].postMessage = (...job) => held.push(job);
    const outcomes = Promise.allSettled(paused.map(({ login }) => login));
    for (const [index, { answer }] of paused.entries()) answer(index !== 3);
    await until(() => server.metrics().active.logins === 6);
    threads[0].postMessage = post;
    for (const job of held) post(...job);
    expect((await outcomes).findIndex(({ reason }) => reason)).toBe(3);
    await until(() => server.metrics().active.logins === 0);
    expect(server.metrics()).toMatchObject({ logins: 5, batches: 2, failures: { DECLINED: 1 } });
  });

  test("past the limits, every client gets a session or BUSY", async () => {
    const server = await serve({ workers: 1, limits: { connections: 8, logins: 2 } });
    const outcomes = await Promise.all(Array.from({ length: 24 }, () => greet(server.url).catch(({ code }) => code)));
    expect(new Set(outcomes)).toEqual(new Set(["hello", "BUSY"]));
  });
});

describe("faults", () => {
  test("a dead worker fails only its own logins, and is replaced", async () => {
    const threads = watchThreads();
    const server = await serve({ workers: 2 });
    const session = await logIn(server.url);
    await until(() => server.sessions.length);
    await settled(() => threads.length);
    const [doomed, spared] = [await pausedLogin(server.url), await pausedLogin(server.url)];
    expect(threads).toHaveLength(2);
    await threads[0].terminate();
    doomed.answer(true);
    expect(await codeOf(doomed.login)).toBe("INTERNAL");
    spared.answer(true);
    await spared.login;
    await until(() => server.sessions.length === 2);

    await threads[1].terminate();
    expect(await greet(server.url)).toBe("hello");
    await session.send("unharmed");
    expect(await session.receive()).toBe("unharmed");
    expect(server.metrics().workerDeaths).toBe(2);
    expect(server.errors).toMatchObject([{ code: "INTERNAL", routine: false }]);
  });

  test("after a trap in a worker, sessions go on and the next login works", async () => {
    const threads = watchThreads();
    const server = await serve({ workers: 1 });
    const session = await logIn(server.url);
    await until(() => server.sessions.length);
    const { login, answer } = await pausedLogin(server.url);
    const post = threads[0].postMessage.bind(threads[0]);
    // A call that throws on its way into WebAssembly condemns the instance, just as a trap does.
    threads[0].postMessage = (job) => {
      threads[0].postMessage = post;
      post({ ...job, request: null });
    };
    answer(true);
    expect(await codeOf(login)).toBe("INTERNAL");
    expect(await greet(server.url)).toBe("hello");
    await session.send("unharmed");
    expect(await session.receive()).toBe("unharmed");
    expect([threads.length, server.metrics().workerDeaths]).toEqual([1, 0]);
  });

  test("where threads are forbidden, the work runs on the main one", async () => {
    const flag = process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission";
    const network = process.allowedNodeEnvironmentFlags.has("--allow-net") ? "--allow-net" : "";
    const source = `
      const server = await createServer({ issuers: [issuerKey], policy: "member", port: 0, onSession() {} });
      await connect(server.url, { credentials: [credential], approve: () => true });
      await server.close();
      console.log(process.permission.has("worker") ? "threads" : "no threads");`;
    const result = await node(source, { NODE_OPTIONS: `${flag} --allow-fs-read=* ${network}` }).exited;
    expect(result).toMatchObject({ code: 0, stdout: "no threads\n" });
  });
});

describe("garbling ahead", () => {
  const garbledAhead = (server) => settled(() => server.metrics().garbledAhead);

  test("starts when a policy comes a second time, and then replaces what is used", async () => {
    const server = await serve({ workers: 1, policy: ({ url }) => (url === "/" ? "member" : "country != Uruguay") });
    await greet(server.url);
    await greet(`${server.url}/other`);
    expect(await garbledAhead(server)).toBe(0);
    for (const total of [2, 3, 4]) {
      expect(await greet(server.url)).toBe("hello");
      await until(() => server.metrics().garbledAhead >= total);
      expect(await garbledAhead(server)).toBe(total);
    }
  });

  test("is off with garblings: 0, and for a policy that changes each second", async () => {
    const clock = await Issuer.create({ name: "clock", schema: { seen: "time" } });
    const credentials = [await clock.issue({ seen: new Date(2020, 0) })];
    const [off, timed] = [
      await serve({ limits: { garblings: 0 } }),
      await serve({ issuers: [clock.publicKey], policy: "seen <= now" }),
    ];
    for (let index = 0; index < 3; index++) await Promise.all([greet(off.url), greet(timed.url, { credentials })]);
    expect([await garbledAhead(off), await garbledAhead(timed)]).toEqual([0, 0]);
  });
});
