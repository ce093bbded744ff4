/** The command line of `npm run bench`. Results go to standard output, and progress to standard error. */

import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { Command, Option } from "commander";
import type { Settings } from "../case.js";
import type { Report, SuiteResult } from "../results.js";
import { runSuites, select } from "../runner.js";
import { describeRun, failures, goalTable, suiteTables, type Table, targetTable } from "../tables.js";
import { writeDocs } from "./docs.js";
import { root, spawn } from "./process.js";
import { allSuites } from "./suites/index.js";

interface Options extends Settings {
  list?: boolean;
  json?: boolean;
  docs?: boolean;
  docsFrom?: string;
}

const docs = new URL("docs/", root);

function aligned(table: Table): string {
  const width = (column: number): number => Math.max(...table.map((cells) => cells[column]?.length ?? 0));
  const line = (cells: string[]): string => cells.map((cell, column) => cell.padEnd(width(column))).join("   ");
  return table.map((cells) => `  ${line(cells)}`.trimEnd()).join("\n");
}

function print(title: string, tables: Table[], notes: string[] = []): void {
  const paragraphs = [...tables.filter(({ length }) => length > 1).map(aligned), ...notes];
  if (paragraphs.length) console.log(`\n${title}\n${paragraphs.join("\n\n")}`);
}

/** One line that rewrites itself on a terminal. A log gets a line for each suite. */
function progressLine(): (text?: string, fraction?: number) => void {
  let logged = -1;
  return (text, fraction = 0) => {
    const line = text ? `[${Math.round(100 * fraction)}%, ${Math.round(process.uptime())} s] ${text}` : "";
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
    else if (text && fraction > logged) console.error(line);
    if (text) logged = fraction;
  };
}

async function main(filters: string[], options: Options, command: Command): Promise<void> {
  if (options.docsFrom) return writeDocs(JSON.parse(readFileSync(options.docsFrom, "utf8")), docs);
  if (options.docs && filters.length) command.error("--docs needs a whole run. Leave out the filter");
  const settings = { curve: options.curve, quick: options.quick };
  const suites = select(allSuites(settings), filters);
  if (!suites.length) command.error(`No benchmark matches ${filters.join(" or ")}. --list shows them all`);
  if (options.list) {
    for (const { id, cases } of suites) console.log([id, ...cases.map(({ name }) => name)].join("\n  "));
    return;
  }

  const progress = progressLine();
  function result(suite: SuiteResult, finished: boolean): void {
    if (!finished) return;
    progress();
    if (!options.json) print(`${suite.title} (${suite.id})`, suiteTables(suite), failures(suite));
  }
  const report: Report = {
    ...settings,
    date: new Date().toISOString(),
    machine: `${cpus()[0]?.model.trim()} (${availableParallelism()} cores, ${process.platform}) in Node ${process.versions.node}`,
    suites: await runSuites(suites, settings, spawn, { progress, result }),
  };

  const json = JSON.stringify(report, undefined, 2);
  writeFileSync(new URL("last.json", import.meta.url), json);
  if (options.docs) writeDocs(report, docs);
  if (report.suites.some((suite) => failures(suite).length)) process.exitCode = 1;
  if (options.json) return console.log(json);
  print("The fastest scheme for each goal, at 100 attributes", [goalTable(report.suites)]);
  print("Targets", [targetTable(report.suites)]);
  console.log(`\n${describeRun(report)} The run took ${Math.round(process.uptime())} s.`);
}

await new Command("npm run bench --")
  .description("Measures abke. The last run's results are kept in build/bench/last.json.")
  .argument("[filter...]", "\"targets\", the start of a suite's id, or part of a case's name")
  .addOption(new Option("--curve <name>", "the curve").choices(["bls12-381", "bn254"]).default("bls12-381"))
  .option("--quick", "fewer cases and rounds, to see that all works", false)
  .option("--json", "print the results as JSON")
  .option("--list", "list the suites and their cases")
  .option("--no-build", "measure the package as it was last built")
  .addOption(new Option("--docs", "rewrite the figures in docs/performance.md").conflicts("quick"))
  .option("--docs-from <file>", "rewrite them from the JSON of an earlier run")
  .action(main)
  .parseAsync();
