import { describe, expect, test } from "vitest";
import { decodeData, encodeData } from "../../dist/engine/data.js";
import { loadSync } from "../../dist/engine/runner.js";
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
