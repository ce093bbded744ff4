/** Rewrites what lies between `<!-- bench name -->` and `<!-- /bench -->` in docs/performance.md, and its charts. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { drawChart } from "../chart.js";
import type { Report } from "../results.js";
import { describeRun, failures, goalTable, suiteTables, type Table, targetTable } from "../tables.js";

const SECTION = /(<!-- bench ([\w-]+)( no-chart)? -->\n).*?(<!-- \/bench -->)/gs;

function markdown([header = [], ...rows]: Table): string[] {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length ? [[line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n")] : [];
}

export function writeDocs(report: Report, docs: URL): void {
  function paragraphs(name: string, withChart: boolean): string[] {
    if (name === "run") return [describeRun(report)];
    if (name === "targets") return markdown(targetTable(report.suites));
    if (name === "goals") return markdown(goalTable(report.suites));
    const suite = report.suites.find(({ id }) => id === name);
    if (!suite) return [];
    const chart = withChart ? drawChart(suite) : undefined;
    const path = `images/bench-${name}.svg`;
    if (chart) writeFileSync(new URL(path, docs), chart);
    const image = chart ? [`![${suite.title}: a bar chart of the figures below](${path})`] : [];
    return [suite.about.replaceAll("*", "\\*"), ...image, ...suiteTables(suite).flatMap(markdown), ...failures(suite)];
  }

  mkdirSync(new URL("images", docs), { recursive: true });
  const page = new URL("performance.md", docs);
  const text = readFileSync(page, "utf8").replace(SECTION, (_, opening, name, noChart, closing) => {
    return `${opening}\n${paragraphs(name, !noChart).join("\n\n") || "Not measured."}\n\n${closing}`;
  });
  writeFileSync(page, text);
}
