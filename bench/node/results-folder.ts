/** Writes all of a run into a folder: tables.md, its charts, and results.json. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { drawCharts } from "../charts/index.js";
import { present } from "../presentation.js";
import type { Report, SuiteResult } from "../results.js";
import { describeRun, type Table, targetTable } from "../tables.js";
import { markdownTable, plain } from "./markdown.js";

const table = (rows: Table): string => markdownTable(rows.map((cells) => cells.map(plain)));

function section(suite: SuiteResult, folder: string): string[] {
  const images = drawCharts(suite).map((chart, index) => {
    const name = `${suite.id}.${index + 1}.svg`;
    writeFileSync(join(folder, name), chart);
    return `![A chart of the figures below](${name})`;
  });
  const { tables, findings, failures, terms } = present(suite);
  return [
    `## ${plain(suite.title)}`,
    plain(suite.about),
    ...(suite.unfinished ? ["The run ended before these rows had all their rounds."] : []),
    ...images,
    ...tables.map(table),
    ...[...findings, ...failures].map(plain),
    ...(terms.length ? [table([["Label", "Meaning"], ...terms])] : []),
  ];
}

export function writeResults(report: Report, folder: string): void {
  mkdirSync(folder, { recursive: true });
  const targets = targetTable(report.suites);
  const paragraphs = [
    "# Results",
    plain(describeRun(report)),
    ...(targets.length > 1 ? ["## Targets", "“Cold” is the first round in a fresh process.", table(targets)] : []),
    ...report.suites.flatMap((suite) => section(suite, folder)),
  ];
  writeFileSync(join(folder, "tables.md"), `${paragraphs.join("\n\n")}\n`);
  writeFileSync(join(folder, "results.json"), JSON.stringify(report, undefined, 2));
}
