import { expect, test } from "vitest";
import { bytes, memory, ms, range, times } from "../../bench/case.ts";
import { drawCharts } from "../../bench/charts/index.ts";
import { cpuMs } from "../../bench/clock.ts";
import { loadMcl, mclOperands, pairingUnit } from "../../bench/mcl.ts";
import { allSuites } from "../../bench/node/suites/index.ts";
import { present } from "../../bench/presentation.ts";
import { remote } from "../../bench/remote.ts";
import { select } from "../../bench/select.ts";
import { croppedWelch, quantile, sum, welch } from "../../bench/statistics.ts";
import { describeRun, failures, goalTable, suiteTables, targetTable } from "../../bench/tables.ts";
import { FULL, reading, run } from "./support.js";

test("cases take their rounds in turn, and the first round is reported apart", async () => {
  let order = "";
  const [suite] = await run(
    ["a", "b"].map((name) =>
      reading(name, () => {
        const work = ms(order.includes(name) ? 10 : 50);
        order += name;
        return { work, held: memory(order.length) };
      }),
    ),
  );
  expect(order).toMatch(/^(ab){2}/);
  expect(suite.rows[1].figures).toMatchObject({ work: { value: 10, inP: 5, cold: 50 } });
  expect(suite.rows[1].figures.held.value).toBe(order.lastIndexOf("b") + 1);
});

test("a time is held to its target in P, and only on BLS12-381", async () => {
  const targets = { work: { atMost: 5 }, size: { atMost: 99 }, gain: { atLeast: 2 }, loss: { atLeast: 2 } };
  const cases = [reading("a", () => ({ work: ms(10), size: bytes(100), gain: times(3), loss: times(1) }), { targets })];
  const verdicts = (suites) => targetTable(suites).map((cells) => cells.at(-1));
  expect(verdicts(await run(cases))).toEqual(["", "met", "MISSED", "met", "MISSED"]);
  expect(verdicts(await run(cases, { curve: "bn254" }))).toEqual([""]);
});

test("each case is reported in the P of its own process, which is timed on both sides of a round", async () => {
  const cases = ["a", "b"].map((name) => reading(name, () => ({ work: ms(12) })));
  const inP = async (options) => (await run(cases, options))[0].rows.map(({ figures }) => figures.work.inP);
  expect(await inP({ unitOf: (process) => [2, 4][process] })).toEqual([6, 3]);
  expect(await inP({ unitOf: (process) => [2, 4][process], together: true })).toEqual([6, 6]);
  let timings = 0;
  expect(await inP({ unitOf: () => [2, 4][timings++ % 2] })).toEqual([4, 4]);
});

test("P keeps its own mcl when a case loads another curve, and stays out of the CPU time", async () => {
  const timeUnit = await pairingUnit();
  const own = (await import("mcl-wasm")).default.mod;
  const mcl = await loadMcl("bn254");
  const { p, q } = mclOperands(mcl, 0);
  const [expected, pair] = [mcl.pairing(p, q).getStr(), own._mclBn_pairing];
  let calls = 0;
  own._mclBn_pairing = (...addresses) => ++calls && pair(...addresses);

  const all = () => sum(Object.values(process.cpuUsage())) / 1000;
  const unbooked = all() - cpuMs();
  const unit = timeUnit();
  expect(calls).toBe(3);
  expect(all() - cpuMs() - unbooked).toBeGreaterThan(unit);
  expect(mcl.pairing(p, q).getStr()).toBe(expected);
});

test("a case that fails keeps the rounds before, meets no target, and lets the others go on", async () => {
  let rounds = 0;
  const failing = () => (++rounds < 4 ? { work: ms(1) } : Promise.reject(new Error("broke")));
  const suites = await run([
    reading("a", failing, { rounds: { warmUp: 1, measure: 5 }, targets: { work: { atMost: 5 } } }),
    reading("b", () => ({ work: ms(4) })),
  ]);
  expect(failures(suites[0])).toEqual(["“a” (in round 3) failed: broke"]);
  expect(suiteTables(suites[0])[0].slice(1)).toEqual([
    ["a", "1 ms, 0.5 P"],
    ["b", "4 ms, 2 P"],
  ]);
  expect(targetTable(suites)[1].at(-1)).toBe("FAILED");
});

test("a process that dies between calls fails the next one at once", async () => {
  const dead = remote((_, end) => {
    end("It could not start");
    return { post() {}, stop() {} };
  });
  await expect(dead.call("setUp")).rejects.toThrow("It could not start");
});

test("progress grows within a suite, and each round that counts is reported", async () => {
  const [fractions, counted] = [[], []];
  const observer = {
    progress: (_, fraction) => fractions.push(fraction),
    result: ({ rows, unfinished }) => counted.push([sum(rows.map(({ rounds }) => rounds)), unfinished]),
  };
  const cases = ["a", "b"].map((name) => reading(name, () => ({ work: ms(1) }), { rounds: { warmUp: 2, measure: 2 } }));
  await run(cases, { observer });
  expect(fractions.map((fraction) => Math.round(12 * fraction))).toEqual([0, 2, 4, 5, 6, 7, 8, 9, 10, 11]);
  expect(counted).toEqual([...[1, 2, 3, 4].map((rounds) => [rounds, true]), [4, undefined]]);
});

test.each([
  ["no case runs", () => Promise.reject(new Error("broke")), 2],
  ["a time is 0", () => ({ work: ms(0) }), 2],
  ["a difference lies around 0", (round) => ({ work: ms((round % 3) - 1) }), 2],
  ["a ratio is over 0", () => ({ work: times(1 / 0) }), 2],
  ["P is 0", () => ({ work: ms(1) }), 0],
])("nothing shows NaN when %s", async (_, readings, unit) => {
  let round = 0;
  const more = { rounds: { warmUp: 3, measure: 9 }, point: { attributes: 1 } };
  const charts = [{ columns: ["work"] }, { columns: ["work"], lines: true }];
  const suites = await run([reading("a", () => readings(round++), more)], { unitOf: () => unit, charts });
  const shown = [describeRun({ ...FULL, date: "", machine: "", suites }), present(suites[0]), drawCharts(suites[0])];
  expect(JSON.stringify(shown)).not.toMatch(/NaN|∞|Infinity/);
});

test("a goal ranks only the placements that it picks", async () => {
  const scheme = (name, universe, goals, keygen, encrypt) =>
    reading(name, () => ({ universe, goals, keygen: ms(keygen), encrypt: ms(encrypt) }));
  const cases = [
    scheme("a", "large", "keygen+encrypt", 2, 10),
    scheme("b", "large", "keygen+encrypt", 4, 4),
    scheme("c", "small", "keygen+encrypt", 2, 4),
    scheme("d", "large", "keygen", 2, 2),
  ];
  const table = goalTable(await run(cases, { id: "schemes-100" }));
  expect(table.at(-1)).toEqual(["keygen+encrypt", "c, 3 P", "b, 4 P", "a, 6 P", "ac17-lu"]);
});

test("a filter picks by target, by suite or by name", () => {
  const ids = (...filters) => select(allSuites(FULL), filters).map(({ id }) => id);
  expect(ids("targets")).toContain("download");
  expect(ids("targets")).not.toContain("soak");
  expect(ids("login", "link")).toEqual(["login", "link"]);
  expect(ids("wat11-iv-G2")).toEqual(["schemes-1", "schemes-10", "schemes-100"]);
  expect(ids("schemes-1", "squared-9-bn4")).toEqual(["schemes-1", "squared-9-bn446"]);
  expect(ids("kolesnikov")).toEqual(["paper", "signatures"]);
  expect(ids("paper")).toEqual(ids("kolesnikov", "squared", "zavattoni", "green"));
});

test("quantiles interpolate, and Welch's t is the textbook's", () => {
  expect([0, 0.5, 1].map((fraction) => quantile([10, 2, 1, 4], fraction))).toEqual([1, 3, 10]);
  expect(welch([1, 2, 3], [2, 4, 6, 8])).toBeCloseTo(-3 / Math.sqrt(1 / 3 + 20 / 12));
});

test("cropping finds a small difference under a long tail", () => {
  const timings = (shift) => range(1000, (index) => (index % 50 ? 100 + shift + (index % 7) : 1e5 + index));
  expect(Math.abs(welch(timings(0), timings(1)))).toBeLessThan(1);
  expect(croppedWelch(timings(0), timings(1))).toBeGreaterThan(4.5);
  expect(croppedWelch(timings(0), timings(0))).toBe(0);
});
