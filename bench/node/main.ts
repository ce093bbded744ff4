/** The command line of `npm run bench`. Results go to standard output, and progress to standard error. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { CurveName } from "abke";
import { Command, Option } from "commander";
import type { Settings, Suite } from "../case.js";
import { CURVES } from "../papers/squared.js";
import { present } from "../presentation.js";
import type { Report, SuiteResult } from "../results.js";
import { runSuites } from "../runner.js";
import { select, suitsCurve } from "../select.js";
import { describeRun, failures, type Table, targetTable } from "../tables.js";
import { DOCS_FILTERS, writeDocs } from "./docs.js";
import { root, spawn } from "./process.js";
import { writeResults } from "./results-folder.js";
import { allSuites } from "./suites/index.js";

interface Options {
  curve?: CurveName;
  quick: boolean;
  list?: boolean;
  json?: boolean;
  out?: string;
  docs?: boolean;
  docsFrom?: string;
}

function aligned(table: Table): string {
  const width = (column: number): number => Math.max(...table.map((cells) => cells[column]?.length ?? 0));
  const line = (cells: string[]): string => cells.map((cell, column) => cell.padEnd(width(column))).join("   ");
  return table.map((cells) => `  ${line(cells)}`.trimEnd()).join("\n");
}

function print(suite: SuiteResult): void {
  const { tables, findings, failures } = present(suite);
  const notes = [...findings, ...failures].join("\n");
  console.log(`\n${suite.title} (${suite.id})\n${[suite.about, ...tables.map(aligned), notes].join("\n\n").trimEnd()}`);
}

/** One line that rewrites itself on a terminal. A log gets a line for each twentieth of the run. */
function progressLine(): (text?: string, fraction?: number) => void {
  let logged = -1;
  return (text, fraction = 0) => {
    const line = text ? `[${Math.floor(100 * fraction)}%, ${Math.round(process.uptime())} s] ${text}` : "";
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
    else if (text && Math.floor(20 * fraction) > logged) console.error(line);
    if (text) logged = Math.floor(20 * fraction);
  };
}

/** Gives the reason in one line, and no stack. */
function attempt(command: Command, refusal: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    command.error(`${refusal}: ${(error as Error).message}`);
  }
}

function choose(filters: string[], settings: Settings, command: Command): Suite[] {
  const all = allSuites(settings);
  const unmatched = filters.filter((filter) => !select(all, [filter]).length);
  if (unmatched.length) command.error(`No benchmark matches ${unmatched.join(" or ")}. --list shows them all`);
  const matching = select(all, filters);
  const suites = matching.filter((suite) => suitsCurve(suite, settings));
  const skipped = matching.filter((suite) => !suites.includes(suite)).map(({ id }) => id);
  const reason = `These run only on bls12-381 and bn254, which have logins and mcl-wasm: ${skipped.join(", ")}`;
  if (!suites.length) command.error(reason);
  if (skipped.length) console.error(reason);
  return suites;
}

/** The folder is written after each suite and at Ctrl-C, so that a run that ends early loses nothing. */
async function measure(suites: Suite[], report: Report, folder: string, { json }: Options): Promise<void> {
  const progress = progressLine();
  function result(suite: SuiteResult): void {
    report.suites = [...report.suites.filter(({ id }) => id !== suite.id), suite];
    if (suite.unfinished) return;
    writeResults(report, folder);
    progress();
    if (!json) print(suite);
  }
  function endEarly(cause: string, code: number): never {
    writeResults(report, folder);
    console.error(`\n${cause}. What was measured is in ${join(folder, "tables.md")}`);
    process.exit(code);
  }
  process.once("SIGINT", () => endEarly("Stopped", 130));
  const { curve, papersCurves, quick } = report;
  await runSuites(suites, { curve, papersCurves, quick }, spawn, { progress, result }).catch((error: Error) =>
    endEarly(`The run failed: ${error.message}`, 1),
  );
}

async function main(filters: string[], options: Options, command: Command): Promise<void> {
  const { docs, docsFrom } = options;
  const rewritePage = (read: () => Report): void =>
    attempt(command, "docs/performance.md is unchanged", () => writeDocs(read(), new URL("docs/performance.md", root)));
  if ((docs || docsFrom) && filters.length) command.error("The page needs its whole run. Leave out the filter");
  if (docsFrom) return rewritePage(() => JSON.parse(readFileSync(docsFrom, "utf8")));

  const settings = { curve: options.curve ?? "bls12-381", papersCurves: !options.curve, quick: options.quick };
  const suites = choose(docs ? DOCS_FILTERS : filters, settings, command);
  if (options.list) {
    for (const { id, cases } of suites) console.log([id, ...cases.map(({ name }) => name)].join("\n  "));
    return;
  }

  const report: Report = {
    ...settings,
    date: new Date().toISOString(),
    machine: `${cpus()[0]?.model.trim()} (${availableParallelism()} cores, ${process.platform}) in Node ${process.versions.node}`,
    suites: [],
  };
  const dated = new URL(`results/${report.date.slice(0, 19).replaceAll(":", "-")}`, import.meta.url);
  const folder = resolve(options.out ?? fileURLToPath(dated));
  attempt(command, "The results cannot be written", () => mkdirSync(folder, { recursive: true }));
  await measure(suites, report, folder, options);

  const json = JSON.stringify(report, undefined, 2);
  writeFileSync(new URL("last.json", import.meta.url), json);
  if (report.suites.some((suite) => failures(suite).length)) process.exitCode = 1;
  const targets = targetTable(report.suites);
  if (options.json) console.log(json);
  else {
    if (targets.length > 1) console.log(`\nTargets\n${aligned(targets)}`);
    console.log(`\n${describeRun(report)} The run took ${Math.round(process.uptime())} s.`);
    console.log(`The tables, their charts and the meaning of each label are in ${join(folder, "tables.md")}`);
  }
  if (docs) rewritePage(() => report);
}

await new Command("npm run bench --")
  .description("Measures abke. Each run writes its tables and charts to a new folder in build/bench/results.")
  .argument(
    "[filter...]",
    '"targets"; "paper", or one of squared, zavattoni, green and kolesnikov; the start of a suite\'s id; or part of a case\'s name',
  )
  .addOption(new Option("--curve <name>", "one curve, in place of bls12-381 and each paper's own").choices(CURVES))
  .option("--quick", "fewer cases and rounds, to see that all works", false)
  .option("--json", "print the results as JSON, which build/bench/last.json also gets")
  .option("--out <folder>", "write the tables and charts there")
  .option("--list", "list the suites and their cases")
  .option("--no-build", "measure the package as it was last built")
  .addOption(
    new Option("--docs", "measure the figures of docs/performance.md, and rewrite them").conflicts(["quick", "curve"]),
  )
  .addOption(
    new Option("--docs-from <file>", "rewrite them from the JSON of an earlier run").conflicts([
      "docs",
      "quick",
      "curve",
      "out",
      "json",
      "list",
    ]),
  )
  .action(main)
  .parseAsync();
