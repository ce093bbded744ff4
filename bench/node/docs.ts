/** Rewrites what lies between `<!-- bench name -->` and `<!-- /bench -->` in docs/performance.md. */

import { readFileSync, writeFileSync } from "node:fs";
import { OPERATIONS } from "../papers/measures.js";
import type { Figure, Report } from "../results.js";
import { describeRun, digits, failures, formatValue, goalTable, targetTable } from "../tables.js";
import { markdownTable } from "./markdown.js";

/** The filters of a run that measures all that the page shows. */
export const DOCS_FILTERS = ["targets", "schemes-100"];

const SECTION = /(<!-- bench ([\w-]+) -->\n).*?(<!-- \/bench -->)/gs;

const SIDES = ["server CPU", "client CPU"];
const ADDED = SIDES.map((side) => `more ${side}`);
const onOtherCurves = (work: string): string[] => ["BLS12-446", "BN446", "BN382"].map((curve) => `${curve}, ${work}`);

/** A line shows each of its columns for each of its cases. All are of one unit, and have a target. */
export const LINES: [label: string, cases: string[], columns: readonly string[]][] = [
  ["Age gate: server; client", ["Age gate"], SIDES],
  ["200 bits and 100,000 gates: server; client", ["Paper's login"], SIDES],
  [
    "A first visit in Chromium: age gate; reading its `summary` too",
    ["First visit, age gate", "First visit, with a summary"],
    ["wait"],
  ],
  ["A pseudonym adds: server; client", ["A pseudonym"], ADDED],
  ["10,000 revoked ids add: server; client", ["A list of 10,000"], ADDED],
  ["10,000; 100,000 revoked ids add", ["A list of 10,000", "A list of 100,000"], ["more on the wire"]],
  ["100 attributes, seen before: keygen; encrypt; decrypt", ["100 attributes, seen before"], OPERATIONS],
  ["The same, never seen", ["100 attributes, new"], OPERATIONS],
  ["Their header", ["100 attributes, seen before"], ["header"]],
  ["Their last step after a proxy", ["Outsourced, 100 attributes"], ["last step"]],
  [
    "A stream's time over bare WebCrypto's: encrypt; decrypt",
    ["Encrypt 256 MiB", "Decrypt 256 MiB"],
    ["times WebCrypto"],
  ],
  ["Speed over `mcl-wasm`: pairing; G1 batch", ["Pairing", "G1 multiplication, each of 200"], ["speed over mcl"]],
  ["Speed over plain arkworks, pairing: BLS12-446; BN446; BN382", onOtherCurves("pairing"), ["speed over arkworks"]],
  ["The same, G1 batch", onOtherCurves("G1 multiplication, each of 200"), ["speed over arkworks"]],
  [
    "A page's gzipped download: login; wallet login; encryption",
    ["A page that logs in", "A page that uses a wallet", "A page that encrypts"],
    ["gzipped"],
  ],
];

/** "1 ms" and "2 ms" become "1; 2 ms". */
const joined = (values: string[]): string => values.join("; ").replace(/ (ms|B|P);/g, ";");

function line(label: string, figures: Figure[]): string[] {
  const inUnit = (value: number, { unit }: Figure): string => (unit === "ms" ? `${value} P` : formatValue(value, unit));
  const target = (figure: Figure): string => {
    const bound = inUnit(Object.values(figure.target ?? {})[0] as number, figure);
    return figure.met ? bound : bound.replace(/^[\d.,×]+/, "**$&**");
  };
  const sign = figures.some((figure) => figure.target && "atLeast" in figure.target) ? "≥" : "≤";
  return [
    label,
    joined(figures.map(({ value, unit }) => formatValue(value, unit))),
    figures.flatMap(({ inP }) => (inP === undefined ? [] : digits(inP))).join("; "),
    `${sign} ${joined(figures.map(target))}`,
  ];
}

function figuresOf({ suites }: Report): string {
  const rows = suites.flatMap((suite) => suite.rows);
  function find(name: string, column: string): Figure {
    const figure = rows.find((row) => row.name === name && row.figures[column]?.target)?.figures[column];
    if (!figure) throw new Error(`the run has no “${name}: ${column}”`);
    return figure;
  }
  const lines = LINES.map(([label, names, columns]) =>
    line(
      label,
      names.flatMap((name) => columns.map((column) => find(name, column))),
    ),
  );

  const shown = LINES.flatMap(([, names, columns]) =>
    names.flatMap((name) => columns.map((each) => `${name}: ${each}`)),
  );
  const targets = targetTable(suites).slice(1);
  const missed = targets.flatMap((cells) => (cells.at(-1) === "met" ? [] : (cells[0] as string)));
  const unshown = missed.filter((name) => !shown.includes(name));
  const verdict = [
    `The run met ${targets.length - missed.length} of its ${targets.length} targets.`,
    ...(missed.length > unshown.length ? ["Those in bold were missed."] : []),
    ...(unshown.length ? [`Missed, and not in this table: ${unshown.map((name) => `“${name}”`).join(", ")}.`] : []),
  ];
  return `${markdownTable([["Work", "Measured", "In P", "Target"], ...lines])}\n\n${verdict.join(" ")}`;
}

function goalsOf({ suites }: Report): string {
  const lines = goalTable(suites).slice(1);
  if (!lines.length) throw new Error("the run has no schemes-100");
  const header = ["`optimize`", "Fastest", "Fastest with a large universe", "Next"];
  return markdownTable([header, ...lines.map((cells) => cells.slice(0, header.length))]);
}

/** Leaves the page as it was, and throws, unless the run is complete. */
export function writeDocs(report: Report, page: URL): void {
  const [failure] = report.suites.flatMap(failures);
  if (failure) throw new Error(failure);
  if (report.quick || report.suites.some(({ unfinished }) => unfinished)) throw new Error("the run has too few rounds");
  const sections: Record<string, string> = {
    run: describeRun(report),
    figures: figuresOf(report),
    goals: goalsOf(report),
  };
  const fill = (_: string, opening: string, name: string, closing: string): string =>
    `${opening}\n${sections[name]}\n\n${closing}`;
  writeFileSync(page, readFileSync(page, "utf8").replace(SECTION, fill));
}
