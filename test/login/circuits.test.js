import { createCipheriv } from "node:crypto";
import { Issuer } from "abke";
import { beforeAll, describe, expect, test } from "vitest";
import { here } from "../../dist/engine/runner.js";
import { describeWithVectors, readVector } from "../support/vectors.js";
import { handshake, SCHEMES, verdict } from "./support.js";

const gate = (name) => `1 3\n1 2\n1 1\n\n2 1 0 1 2 ${name}\n`;

describe("a circuit in a policy", () => {
  const policy = "mix(pair) == 1";
  let issuer, credentials;
  beforeAll(async () => {
    issuer = await Issuer.create({ name: "lab", schema: { pair: { type: "uint", bits: 2 } } });
    credentials = [await issuer.issue({ pair: 3 })];
  });

  test("decides the login", async () => {
    expect(await verdict([issuer], policy, credentials, { circuits: { mix: gate("AND") } })).toBe(true);
    expect(await verdict([issuer], policy, credentials, { circuits: { mix: gate("XOR") } })).toBe("NOT_SATISFIED");
  });

  test.each([
    [undefined, "not in the circuits option"],
    [{ mix: gate("XOR") }, "differs"],
  ])("gets the usual decline from a client that has %j", async (circuits, words) => {
    const terms = { issuers: [issuer], policy, circuits: { mix: gate("AND") } };
    const { client, server } = await handshake(terms, { credentials, circuits });
    expect([server.code, client.code, client.message]).toEqual([
      "DECLINED",
      "POLICY_INVALID",
      expect.stringContaining(words),
    ]);
  });

  test("crosses into WebAssembly once", async () => {
    const sent = [];
    const runner = {
      call(operation, input, suite) {
        sent.push(...(input.circuits ?? []).filter(({ text }) => text));
        return here.call(operation, input, suite);
      },
    };
    const circuits = { mix: gate("AND") };
    for (let round = 0; round < 2; round++) {
      const terms = { issuers: [issuer], policy, circuits: { mix: `${gate("AND")}\r\n` } };
      expect((await handshake(terms, { credentials, circuits }, { runner })).server).toHaveProperty("secrets");
    }
    expect(sent).toHaveLength(1);
  });
});

describeWithVectors("a certified AES key", () => {
  test.each(SCHEMES)("is shown to be known, with %s", async (scheme) => {
    const circuits = { aes_128: readVector("bristol-fashion/aes_128.txt").toString() };
    const key = Buffer.from("2b7e151628aed2a6abf7158809cf4f3c", "hex");
    const block = createCipheriv("aes-128-ecb", key, null).update(Buffer.alloc(16)).toString("hex");
    const policy = `aes_128(secret, 0) == 0x${block}`;

    const issuer = await Issuer.create({ name: "vault", schema: { secret: { type: "uint", bits: 128 } }, scheme });
    const secret = BigInt(`0x${key.toString("hex")}`);
    const [right, wrong] = [await issuer.issue({ secret }), await issuer.issue({ secret: secret ^ 1n })];
    expect(await verdict([issuer], policy, [wrong, right], { circuits })).toBe(true);
    expect(await verdict([issuer], policy, [wrong], { circuits })).toBe("NOT_SATISFIED");
  });
});

test("a location near enough, seen lately, logs in", async () => {
  const issuer = await Issuer.create({ name: "carrier", schema: { at: "location", seen: "time" } });
  const policy = "distance(at, point(52.52, 13.405)) <= 30 km and seen >= now - 10 minutes";
  const potsdam = { lat: 52.4, lon: 13.06 };
  for (const [at, age, expected] of [
    [potsdam, 0, true],
    [potsdam, 3_600_000, "NOT_SATISFIED"],
    [{ lat: 48.14, lon: 11.58 }, 0, "NOT_SATISFIED"],
  ]) {
    expect(await verdict([issuer], policy, [await issuer.issue({ at, seen: new Date(Date.now() - age) })])).toBe(
      expected,
    );
  }
});
