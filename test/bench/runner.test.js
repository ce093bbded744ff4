import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { bytes, memory, ms, range, times } from "../../bench/case.ts";
import { writeDocs } from "../../bench/node/docs.ts";
import { allSuites } from "../../bench/node/suites/index.ts";
import { answer, remote } from "../../bench/remote.ts";
import { runSuites, select } from "../../bench/runner.ts";
import { createService } from "../../bench/service.ts";
import { croppedWelch, quantile, welch } from "../../bench/statistics.ts";
import { goalTable, suiteTables, targetTable } from "../../bench/tables.ts";

const FULL = { curve: "bls12-381", quick: false };

/** Runs made-up cases on this thread, with a P of 2 ms. */
async function run(cases, { id = "sample", curve = FULL.curve } = {}) {
  const suites = [
    { id, title: "A <sample>", about: "About.", tables: [["work"]], chart: { columns: ["work"] }, cases },
  ];
  const spawn = () => {
    const service = { ...createService({}, () => suites), timeUnit: () => 2 };
    return remote((hear) => ({ post: (request) => answer(service, request).then(hear), stop() {} }));
  };
  return runSuites(suites, { ...FULL, curve }, spawn, { progress() {}, result() {} });
}

const reading = (name, round, more) => ({ name, setUp: async () => async () => round(), ...more });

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

test("a case that fails gives no figure, and the others go on", async () => {
  let rounds = 0;
  const failing = () => (++rounds < 5 ? { work: ms(1) } : Promise.reject(new Error("broke")));
  const [suite] = await run([reading("a", failing), reading("b", () => ({ work: ms(4) }))]);
  expect(suite.rows[0].error).toBe("broke");
  expect(suiteTables(suite)[0].slice(1)).toEqual([["b", "4 ms, 2 P"]]);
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

test("the docs are rewritten between their markers, and nowhere else", async () => {
  const folder = mkdtempSync(join(tmpdir(), "abke-bench-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const page = join(folder, "performance.md");
  writeFileSync(page, "Before\n<!-- bench sample -->\nstale\n<!-- /bench -->\nAfter\n");
  const suites = await run([reading("a|b", () => ({ work: ms(4) }), { published: { work: 9 } })]);
  for (let pass = 0; pass < 2; pass++) writeDocs({ suites }, pathToFileURL(`${folder}/`));

  const text = readFileSync(page, "utf8");
  expect(text).toMatch(/^Before\n<!-- bench sample -->\n\nAbout\.\n\n!\[.*\n\n(\|.*\n){3}\n<!-- \/bench -->\nAfter\n$/);
  expect(text).toContain("| a\\|b | 4 ms, 2 P (paper: 9 ms) |");
  const chart = readFileSync(join(folder, "images", "bench-sample.svg"), "utf8");
  expect(chart).toContain("9 ms (paper)");
  expect(chart).not.toContain("<sample>");
});

test("the performance page has a place for every suite", () => {
  const page = readFileSync(new URL("../../docs/performance.md", import.meta.url), "utf8");
  const places = Array.from(page.matchAll(/<!-- bench ([\w-]+)/g), ([, name]) => name);
  expect(places.sort()).toEqual(["run", "targets", "goals", ...allSuites(FULL).map(({ id }) => id)].sort());
});

test("a filter picks by target, by suite or by name", () => {
  const ids = (...filters) => select(allSuites(FULL), filters).map(({ id }) => id);
  expect(ids("targets")).toContain("download");
  expect(ids("targets")).not.toContain("soak");
  expect(ids("login", "link")).toEqual(["login", "link"]);
  expect(ids("RW13")).toEqual(["schemes-1", "schemes-10", "schemes-100"]);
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
