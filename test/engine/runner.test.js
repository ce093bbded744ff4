import { afterEach, describe, expect, test, vi } from "vitest";
import { decodeData, encodeData } from "../../dist/engine/data.js";
import { visitorModules } from "../../dist/engine/generated/families.js";
import { Instance } from "../../dist/engine/instance.js";
import { compile } from "../../dist/engine/modules.js";
import { refuseOptions } from "../../dist/engine/options.js";
import { here, loadSync } from "../../dist/engine/runner.js";
import { PoolRunner } from "../../dist/server/worker-pool.js";
import { callReference, referenceModule, referenceOperation } from "../support/reference.js";

const input = { message: Uint8Array.of(1), domain: Uint8Array.of(2), length: 8 };

describe("a trap", () => {
  test("fails the calls in flight, and the next call gets a new instance", async () => {
    const before = await callReference("expandMessage", input);
    const inFlight = callReference("dawdle", { slices: 1e9 }).catch((error) => error);
    await new Promise((resolve) => setTimeout(resolve, 30));
    await expect(callReference("trap")).rejects.toMatchObject({ name: "AbkeError", code: "INTERNAL" });
    expect(await inFlight).toMatchObject({ code: "INTERNAL" });
    expect(await callReference("expandMessage", input)).toEqual(before);
  });

  test("does not outlast a synchronous call either", async () => {
    const call = await loadSync(referenceModule);
    const before = call(referenceOperation("expandMessage"), input);
    expect(() => call(referenceOperation("trap"), {})).toThrow(expect.objectContaining({ code: "INTERNAL" }));
    expect(call(referenceOperation("expandMessage"), input)).toEqual(before);
  });
});

test("a long call lets other calls finish first", async () => {
  const order = [];
  await Promise.all([
    callReference("dawdle", { slices: 2e6 }).then(() => order.push("long")),
    callReference("expandMessage", input).then(() => order.push("short")),
  ]);
  expect(order).toEqual(["short", "long"]);
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test("calls that start together share one time slice", async () => {
  await callReference("expandMessage", input);
  // Each look at the clock takes a millisecond, so no single call outlasts a slice.
  let clock = performance.now();
  vi.spyOn(performance, "now").mockImplementation(() => clock++);
  let done = 0;
  const doneAtNextTurn = new Promise((resolve) => setImmediate(() => resolve(done)));
  await Promise.all(Array.from({ length: 200 }, () => callReference("expandMessage", input).then(() => done++)));
  expect(await doneAtNextTurn).toBeLessThanOrEqual(12);
});

describe.each(["here", "worker"])("a signal, %s", (where) => {
  test("stops the work, so that the next call runs", async () => {
    const runner = new PoolRunner(where);
    await callReference("expandMessage", input, runner);
    const endless = (signal) => callReference("dawdle", { slices: 4e9 }, runner, signal).catch(({ code }) => code);
    const codes = await Promise.all(
      [AbortSignal.timeout(30), AbortSignal.timeout(10), AbortSignal.abort()].map(endless),
    );
    expect(codes).toEqual(["TIMEOUT", "TIMEOUT", "ABORTED"]);
    expect(await callReference("expandMessage", input, runner)).toEqual(
      await callReference("expandMessage", input, here),
    );
    await runner.stop();
  });
});

describe("an instance that has grown for one large job", () => {
  const request = (operation, input) => encodeData({ operation, scheme: "elh", seed: new Uint8Array(32), input });

  async function grown() {
    const retired = vi.fn();
    const instance = await Instance.start(await compile(visitorModules()), retired);
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    instance.run(request("login.readServerKey", { key: new Uint8Array(40 << 20) }));
    return { instance, retired };
  }

  test("is let go", async () => {
    const { instance, retired } = await grown();
    vi.advanceTimersByTime(10_000);
    expect([instance.usable, retired.mock.calls.length]).toEqual([false, 1]);
  });

  test("stays while a call or a login is in progress there", async () => {
    const { instance } = await grown();
    const login = { handle: 1, secret: new Uint8Array(32), credentials: [], ahead: false };
    const hello = instance.begin(request("login.hello", login));
    vi.advanceTimersByTime(10_000);
    expect(instance.usable).toBe(true);
    Array.from(hello);
    vi.advanceTimersByTime(10_000);
    expect(instance.usable).toBe(true);
    instance.run(request("login.discardClient", login));
    vi.advanceTimersByTime(10_000);
    expect(instance.usable).toBe(false);
  });
});

test("a function with no options refuses some, but takes what a list or an emitter adds", () => {
  expect(() => refuseOptions({ passphrase: "x" }, "toText")).toThrow('no option "passphrase"');
  class ClickEvent {
    target = {};
  }
  for (const surplus of [undefined, 3, [1], {}, new ClickEvent()])
    expect(() => refuseOptions(surplus, "f")).not.toThrow();
});

describe("plain data", () => {
  test("crosses unchanged", () => {
    const value = JSON.parse('{"__proto__": [1.5, true, "\\ufeffé"]}');
    Object.assign(value, { big: -(2n ** 70n), bytes: Uint8Array.of(0, 255) });
    expect(Object.entries(decodeData(encodeData(value)))).toEqual(Object.entries(value));
  });

  const cyclic = {};
  cyclic.field = cyclic;
  test.each([["\ud800"], [() => {}], [new Map()], [new Date(Number.NaN)], [cyclic]])("refuses %s by name", (field) => {
    const refusal = { code: "INVALID_ARGUMENT", message: expect.stringContaining('"field"') };
    expect(() => encodeData({ field })).toThrow(expect.objectContaining(refusal));
  });
});
