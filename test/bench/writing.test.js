import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ms } from "../../bench/case.ts";
import { DOCS_FILTERS, writeDocs } from "../../bench/node/docs.ts";
import { writeResults } from "../../bench/node/results-folder.ts";
import { allSuites } from "../../bench/node/suites/index.ts";
import { summarise } from "../../bench/results.ts";
import { select } from "../../bench/select.ts";
import { portableSuites } from "../../bench/suites/index.ts";
import { termsIn } from "../../bench/terms.ts";
import { FULL, reading, run } from "./support.js";

const RUN = { ...FULL, date: "2026-01-02", machine: "a machine" };

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "abke-bench-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The real cases of `--docs`, each of which reads 20 ms, or 10 P, in every column that has a target. */
function docsRun() {
  const suites = select(allSuites(FULL), DOCS_FILTERS).map(({ cases, ...suite }) => {
    const rows = cases.map((each) => {
      const columns = Object.keys(each.targets ?? { keygen: undefined });
      const readings = { ...Object.fromEntries(columns.map((column) => [column, ms(20)])), goals: "keygen" };
      return summarise(each, FULL, [{ readings, unitMs: 2 }]);
    });
    return { ...suite, rows, unitMs: 2 };
  });
  return { ...RUN, suites };
}

function copyOfPage() {
  const page = pathToFileURL(join(scratchFolder(), "performance.md"));
  const text = readFileSync(new URL("../../docs/performance.md", import.meta.url), "utf8");
  writeFileSync(page, text);
  return { page, text };
}

test("the page is rewritten between its markers alone, and hides no missed target", () => {
  const { page, text } = copyOfPage();
  for (let pass = 0; pass < 2; pass++) writeDocs(docsRun(), page);
  const written = readFileSync(page, "utf8");
  const prose = (each) => each.replace(/<!-- bench .*?<!-- \/bench -->/gs, "");
  expect(prose(written)).toBe(prose(text));
  expect(written).not.toContain("undefined");
  expect(written).toContain("keygen; encrypt; decrypt | 20; 20; 20 ms | 10; 10; 10 | ≤ **3**; **4**; **6** P |");
  expect(written).toContain("| The same, never seen | 20; 20; 20 ms | 10; 10; 10 | ≤ 18; 18; 18 P |");
  expect(written).toMatch(/not in this table: .*“Outsourced, 1 attribute: last step”/);
});

test.each([
  ["is quick", (report) => Object.assign(report, { quick: true }), /too few rounds/],
  ["was stopped", (report) => Object.assign(report.suites[0], { unfinished: true }), /too few rounds/],
  ["has a failure", (report) => Object.assign(report.suites[0].rows[0], { error: "broke" }), /broke/],
  ["lacks a row", (report) => report.suites.shift(), /has no “Age gate: server CPU”/],
])("a run that %s leaves the page as it was", (_, spoil, message) => {
  const [{ page, text }, report] = [copyOfPage(), docsRun()];
  spoil(report);
  expect(() => writeDocs(report, page)).toThrow(message);
  expect(readFileSync(page, "utf8")).toBe(text);
});

test("the results folder has the tables, their charts and their labels", async () => {
  const folder = scratchFolder();
  const suites = await run([reading("a|b", () => ({ work: ms(4) }), { published: { work: 9 } })]);
  writeResults({ ...RUN, suites }, folder);
  const text = readFileSync(join(folder, "tables.md"), "utf8");
  expect(text).toContain("| a\\|b | 4 ms, 2 P (paper: 9 ms) |");
  expect(text).toContain("| P | The time of one BLS12-381 pairing");
  const chart = readFileSync(join(folder, /\]\((.*\.svg)\)/.exec(text)[1]), "utf8");
  expect(chart).toContain("9 ms (paper)");
  expect(chart).not.toContain("<sample>");
});

test("every column and every row that the demo's page can show is explained", () => {
  const labels = portableSuites(FULL).flatMap(({ id, tables, cases }) => [
    ...tables.flat(),
    // These rows are named for a curve, for a size, or in plain words.
    ...(["squared-1", "streaming", "signatures"].includes(id) ? [] : cases.map(({ name }) => name)),
  ]);
  expect(labels).toContain("client unlinks");
  expect(labels.filter((label) => !termsIn(label).length)).toEqual([]);
});
