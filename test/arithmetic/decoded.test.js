import { inspect } from "node:util";
import { loadCurve } from "abke/hazmat";
import { afterEach, describe, expect, test, vi } from "vitest";
import { CURVES } from "../../dist/engine/generated/registry.js";
import { Instance } from "../../dist/engine/instance.js";

const coded = (code) => expect.objectContaining({ code, name: "AbkeError" });
const bytesOf = (elements) => elements.map((element) => element.toBytes());

// Two calls overlap, as they do when two modules each load the curve.
const [curve, loadedAlongside] = await Promise.all([loadCurve(), loadCurve()]);
const { Zr, G1, G2, GT } = curve;
const [g, h] = [G1.generator, G2.generator];
const base = GT.pairing(g, h);

describe.each(Object.keys(CURVES))("on %s, decoded elements agree with compressed ones", async (name) => {
  const curve = await loadCurve(name);
  const { Zr, GT } = curve;

  test.each(["G1", "G2"])("in %s", (group) => {
    const [G, g] = [curve[group], group.toLowerCase()];
    const scalars = [Zr.random(), 0n, -1n, 5n, Zr.random(), 2n];
    const p = G.generator.mul(scalars[0]);
    const points = [p, G.generator, p.neg(), G.identity, G.hash("m", "d"), p];
    const bytes = bytesOf(points);
    expect(bytes[0]).toEqual(curve[`${g}Mul`](curve[g], scalars[0].toBigInt()));
    expect(bytes[2]).toEqual(curve[`${g}Mul`](bytes[0], -1n));
    expect(bytes[4]).toEqual(curve[`hashTo${group}`](Buffer.from("m"), Buffer.from("d")));
    expect(G.toBytesMany(G.fromBytesMany(bytes))).toEqual(bytes);
    expect(G.toBytesMany(G.mulMany(points, scalars))).toEqual(curve[`${g}MulMany`](bytes, scalars));
    expect(G.combine(points, scalars).toBytes()).toEqual(curve[`${g}Combine`](bytes, scalars));
    expect(G.sum(points).toBytes()).toEqual(curve[`${g}Sum`](bytes));
    expect(G.hashMany(["n", Buffer.from("m")], "d").map((point) => point.equals(points[4]))).toEqual([false, true]);

    expect(points.map((point) => point.equals(G.fromBytes(bytes[0])))).toEqual([
      true,
      false,
      false,
      false,
      false,
      true,
    ]);
    expect(
      p
        .add(p)
        .sub(G.generator)
        .equals(G.generator.mul(scalars[0].mul(2n).sub(1n))),
    ).toBe(true);
    expect(bytesOf([p.sub(p), G.identity.neg(), G.sum([]), G.combine([], [])])).toEqual(Array(4).fill(bytes[3]));
    expect([G.mulMany([], []), G.hashMany([], "d"), G.fromBytesMany([]), G.toBytesMany([])]).toEqual([[], [], [], []]);
  });

  test("in GT", () => {
    const [a, b] = [Zr.random(), Zr.random()];
    const [p, q] = [curve.G1.generator.mul(a), curve.G2.generator.mul(b)];
    const [x, base] = [GT.pairing(p, q), GT.fromBytes(curve.pairing(curve.g1, curve.g2))];
    expect(x.toBytes()).toEqual(curve.pairing(p.toBytes(), q.toBytes()));
    expect([x.equals(base.pow(a.mul(b))), x.equals(base), x.equals(x.invert())]).toEqual([true, false, false]);
    const quotient = curve.gtPow(base.toBytes(), a.mul(b).sub(1n));
    expect([x.div(base).toBytes(), curve.gtDiv(x.toBytes(), base.toBytes())]).toEqual([quotient, quotient]);

    const one = curve.pairingProduct([]);
    const withIdentity = [GT.pairing(p.sub(p), q), GT.pairing(p, q.sub(q))];
    const ones = [
      ...withIdentity,
      x.mul(x.invert()),
      x.pow(0n),
      GT.one.pow(a),
      GT.fromBytes(one),
      GT.pairingProduct([]),
    ];
    expect(bytesOf(ones)).toEqual(ones.map(() => one));
    expect(curve.gtDiv(one, x.toBytes())).toEqual(x.invert().toBytes());
    expect(() => GT.fromBytes(x.toBytes().with(-1, x.toBytes().at(-1) ^ 1))).toThrow(coded("MALFORMED"));
    expect(() => curve.gtDiv(one, x.toBytes().with(-1, x.toBytes().at(-1) ^ 1))).toThrow(coded("MALFORMED"));
  });
});

test("a product that is too long to take at once has every pair", () => {
  const pairs = [...Array(512).fill([g, h]), [g.mul(7n), h.mul(3n)]];
  expect(GT.pairingProduct(pairs).equals(base.pow(512n + 21n))).toBe(true);
});

test("loading a curve twice gives one curve", () => {
  expect(loadedAlongside.G1.generator.equals(g)).toBe(true);
});

describe("an element", async () => {
  const other = await loadCurve("bn382");
  const k = Zr.random();
  const every = ({ Zr, G1, G2, GT }) => [Zr.random(), G1.generator, G2.generator, GT.one];
  const pointUses = (G, p) => [
    ...["add", "sub", "equals"].map((method) => (x) => p[method](x)),
    ...["sum", "toBytesMany"].map((method) => (x) => G[method]([p, x])),
    ...["mulMany", "combine"].map((method) => (x) => G[method]([x], [1n])),
  ];
  const uses = {
    Zr: [
      ...["add", "sub", "mul", "div", "equals"].map((method) => (x) => k[method](x)),
      (x) => g.mul(x),
      (x) => G2.combine([h], [x]),
      (x) => base.pow(x),
      (x) => curve.g1Mul(curve.g1, x),
      (x) => curve.sharing.share(x, "a"),
    ],
    G1: [...pointUses(G1, g), (x) => GT.pairing(x, h)],
    G2: [...pointUses(G2, h), (x) => GT.pairing(g, x)],
    GT: ["mul", "div", "equals"].map((method) => (x) => base[method](x)),
  };

  // The elements of BN382 and of BLS12-381 are equally long in memory, so no check of a length could tell them apart.
  test.each(every(curve))("of $group cannot be forged, or come from another group or curve", (real) => {
    const strangers = [...every(other), ...every(curve).filter(({ group }) => group !== real.group)];
    const copies = [{ ...real }, structuredClone(real), Object.create(real), new Proxy(real, {}), real.toBytes()];
    const asLongAsInMemory = [144, 288, 576].map((length) => new Uint8Array(length).fill(1));
    for (const use of [...uses[real.group], (x) => real.toBytes.call(x)]) {
      use(real);
      for (const wrong of [...strangers, ...copies, ...asLongAsInMemory, undefined, 1, "1"]) {
        expect(() => use(wrong)).toThrow(coded("INVALID_ARGUMENT"));
      }
    }
  });

  test("cannot be forged or read by a list with methods of its own", () => {
    const map = vi.fn(() => [new Uint8Array(144).fill(1)]);
    const meddling = (list) => Object.assign(list, { map });
    expect(G1.combine(meddling([g]), meddling([k])).equals(g.mul(k))).toBe(true);
    expect(GT.pairingProduct(meddling([[g, h]])).equals(base)).toBe(true);
    expect(map).not.toHaveBeenCalled();
  });

  test("never changes, and shows only its kind", () => {
    const bytes = k.toBytes();
    const read = Zr.fromBytes(bytes);
    bytes.fill(0);
    expect([k.equals(0n), read.equals(k)]).toEqual([false, true]);
    for (const element of every(curve)) {
      expect(JSON.parse(JSON.stringify(element))).toEqual({ curve: "bls12-381", group: element.group });
      expect(inspect(element, { showHidden: true, depth: 0 })).not.toContain("Uint8Array");
      expect(Reflect.ownKeys(element)).toEqual(["curve", "group"]);
    }
  });
});

test("what map and Array.from add is no surplus argument", () => {
  expect([curve.g1].map(G1.fromBytes)[0].equals(g)).toBe(true);
  expect(Array.from({ length: 2 }, Zr.random).map(({ group }) => group)).toEqual(["Zr", "Zr"]);
});

test.each(["Zr", "G1", "G2", "GT"])("%s refuses bytes far too long before they reach WebAssembly", (group) => {
  const run = vi.spyOn(Instance.prototype, "run");
  expect(() => curve[group].fromBytes(new Uint8Array(1025))).toThrow(coded("MALFORMED"));
  const calls = run.mock.calls.length;
  run.mockRestore();
  expect(calls).toBe(0);
});

test("bad arguments get coded errors", () => {
  const tooMany = new Array(2 ** 18 + 1);
  const megabyte = new Uint8Array(2 ** 20);
  const calls = {
    INVALID_ARGUMENT: [
      () => G1.mulMany([g, g], [1n]),
      () => G2.combine([], [1n]),
      () => G1.sum(g),
      () => G1.sum(new Array(2)),
      () => g.add(g, g),
      () => Zr.hash("a", "b", "d"),
      () => Zr.random(new Uint8Array(32)),
      () => G1.sum([g], [g]),
      () => G2.hash("a", "d", 1),
      () => GT.pairing(g, h, g, h),
      () => GT.pairingProduct([], [[g, h]]),
      () => curve.sharing.share(1n, "a", undefined, "b"),
      () => g.toBytes({ compressed: false }),
      () => Zr.random({ seed: 1 }),
      () => G1.hash("m", "d", { encode: true }),
      () => GT.pairing(g, h, { final: false }),
      () => GT.pairingProduct([g, h]),
      () => GT.pairingProduct([[g, h, h]]),
      () => Zr.from(1),
      () => Zr.hash("m", ""),
      () => Zr.hash("\ud800", "d"),
      () => G2.hash("m"),
      () => G1.hashMany("mm", "d"),
      () => G1.fromBytes(g),
      () => curve.g1Mul(g, 1n),
    ],
    MALFORMED: [
      () => G1.fromBytes(curve.g2),
      () => G1.fromBytesMany([curve.g1.subarray(1), Uint8Array.of(curve.g1.at(-1), ...curve.g1)]),
      () => G2.fromBytes(new Uint8Array()),
      () => GT.fromBytes(megabyte),
    ],
    LIMIT_EXCEEDED: [
      () => G1.sum(tooMany),
      () => G1.combine([g], tooMany),
      () => G2.fromBytesMany(tooMany),
      () => GT.pairingProduct(tooMany),
      () => G1.hashMany(Array(256).fill(megabyte), "d"),
      () => Zr.hash("m".repeat(2 ** 28 + 1), "d"),
    ],
  };
  for (const [code, list] of Object.entries(calls)) {
    for (const call of list) expect(call, String(call)).toThrow(coded(code));
  }
});

describe("elements outlive their instance", () => {
  afterEach(() => {
    vi.restoreAllMocks();
    vi.useRealTimers();
  });

  function expectToSurvive(endInstance) {
    const k = Zr.random();
    const [p, q, expected] = [g.mul(k), h.mul(k), base.pow(k.mul(k))];
    const started = vi.spyOn(Instance, "startSync");
    endInstance();
    expect(GT.pairing(p, q).equals(expected)).toBe(true);
    expect(g.mul(k).equals(p)).toBe(true);
    expect(started).toHaveBeenCalledOnce();
  }

  test("when it traps", () => {
    expectToSurvive(() => {
      // WebAssembly calls this for text that is not ASCII, so the error unwinds its stack as a trap does.
      const normalize = vi.spyOn(String.prototype, "normalize").mockImplementation(() => {
        throw new Error("trap");
      });
      expect(() => curve.sharing.share(1n, "ärztin")).toThrow(coded("INTERNAL"));
      normalize.mockRestore();
    });
  });

  test("when it has grown large, and is wiped and replaced", () => {
    vi.useFakeTimers();
    expectToSurvive(() => {
      expect(() => curve.g1Sum([new Uint8Array(2 ** 25)])).toThrow(coded("MALFORMED"));
      vi.runAllTimers();
    });
  });
});
