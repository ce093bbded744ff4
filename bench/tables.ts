/** Turns results into tables of text, for the terminal, the docs and the page. */

import { MIB, type Unit } from "./case.js";
import type { Figure, Report, Row, SuiteResult } from "./results.js";
import { median, sum } from "./statistics.js";

/** The header, then the rows. */
export type Table = string[][];

const NAMED_FAILURES = 5;

export const digits = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const whole = (value: number): string => Math.round(value).toLocaleString("en");

export function formatValue(value: number, unit: Unit): string {
  if (unit === "ms") return `${digits(value)} ms`;
  if (unit === "bytes") return `${whole(value)} B`;
  if (unit === "memory") return `${(value / MIB).toFixed(1)} MiB`;
  if (unit === "times") return `${digits(value)}×`;
  if (unit === "percent") return `${value.toFixed(2)}%`;
  return Math.abs(value) < 100 ? digits(value) : whole(value);
}

/** The spread is half the distance between the quartiles. */
function formatFigure({ value, unit, quartiles: [low, high], inP }: Figure): string {
  const varies = low < high && value !== 0 && unit !== "memory" && unit !== "bytes";
  const spread = varies ? ` ±${whole((50 * (high - low)) / Math.abs(value))}%` : "";
  return `${formatValue(value, unit)}${spread}${inP === undefined ? "" : `, ${digits(inP)} P`}`;
}

function formatPublished({ published, printed, unit }: Figure): string {
  return published === undefined ? "" : `paper: ${printed ?? formatValue(published, unit)}`;
}

function formatTarget({ target, unit }: Figure): string {
  if (!target) return "";
  const [sign, bound] = "atMost" in target ? ["≤", target.atMost] : ["≥", target.atLeast];
  return `${sign} ${unit === "ms" ? `${bound} P` : formatValue(bound, unit)}`;
}

function formatCell(row: Row, column: string, suite: SuiteResult): string {
  const figure = row.figures[column];
  if (!figure) return row.texts[column] ?? "";
  const baseline = suite.rows.find(({ name }) => name === row.baseline)?.figures[column];
  const notes = [
    baseline?.value && formatValue(figure.value / baseline.value, "times"),
    formatPublished(figure),
    suite.checks && figure.target && `${figure.met ? "" : "NOT "}${formatTarget(figure)}`,
  ].filter(Boolean);
  return formatFigure(figure) + (notes.length ? ` (${notes.join("; ")})` : "");
}

/** Rows and columns that hold nothing are left out. */
export function suiteTables(suite: SuiteResult): Table[] {
  return suite.tables.flatMap((wanted) => {
    const columns = wanted.filter((column) => suite.rows.some((row) => formatCell(row, column, suite)));
    const rows = suite.rows.map((row) => [row.name, ...columns.map((column) => formatCell(row, column, suite))]);
    return columns.length ? [[["", ...columns], ...rows.filter((cells) => cells.slice(1).some(Boolean))]] : [];
  });
}

export function targetTable(suites: SuiteResult[]): Table {
  const rows = suites.filter(({ checks }) => !checks).flatMap((suite) => suite.rows);
  const lines = rows.flatMap(({ name, figures, error }) =>
    Object.entries(figures)
      .filter(([, figure]) => figure.target)
      .map(([column, figure]) => [
        `${name}: ${column}`,
        formatFigure(figure),
        figure.cold === undefined ? "" : formatValue(figure.cold, "ms"),
        formatTarget(figure),
        error === undefined ? (figure.met ? "met" : "MISSED") : "FAILED",
      ]),
  );
  return [["Workload", "Measured", "Cold", "Target", ""], ...lines];
}

/** Sections 4.7.1 and 4.7.2 of ABE Squared, for its large-universe schemes. */
const PAPERS_CHOICE = {
  encrypt: "ac17-lu",
  keygen: "rw13",
  decrypt: "ac17-lu",
  "keygen+encrypt": "ac17-lu",
  "encrypt+decrypt": "ac17-lu",
};

/** For each goal, the schemes in the placement that it picks, by the total time of the operations that it names. */
export function goalTable(suites: SuiteResult[]): Table {
  const rows = suites.find(({ id }) => id === "schemes-100")?.rows ?? [];
  const lines = Object.entries(PAPERS_CHOICE).flatMap(([goal, choice]) => {
    const cost = (row: Row): number => sum(goal.split("+").map((column) => row.figures[column]?.inP ?? Number.NaN));
    const ranked = rows
      .filter((row) => row.texts.goals?.split(", ").includes(goal) && Number.isFinite(cost(row)))
      .sort((a, b) => cost(a) - cost(b));
    const large = ranked.filter(({ texts }) => texts.universe === "large");
    const named = (row?: Row): string => (row ? `${row.name}, ${digits(cost(row))} P` : "");
    return ranked.length ? [[goal, named(ranked[0]), named(large[0]), named(large[1]), choice]] : [];
  });
  return [
    ["Goal", "Fastest", "Fastest with a large universe", "Next", "ABE Squared's large-universe choice"],
    ...lines,
  ];
}

/** One sentence for each cause. */
export function failures({ rows }: SuiteResult): string[] {
  const causes = new Set(rows.flatMap(({ error }) => error ?? []));
  return Array.from(causes, (cause) => {
    const failed = rows.filter(({ error }) => error === cause);
    const names = failed.map(({ name, rounds }) => (rounds ? `“${name}” (in round ${rounds + 1})` : `“${name}”`));
    const more = names.length > NAMED_FAILURES ? ` and ${names.length - NAMED_FAILURES} more` : "";
    return `${names.slice(0, NAMED_FAILURES).join(", ")}${more} failed: ${cause}`;
  });
}

export const hasFigures = ({ rows }: SuiteResult): boolean => rows.some(({ rounds }) => rounds > 0);

export function describeRun({ date, machine, curve, papersCurves, quick, suites }: Report): string {
  if (!suites.some(hasFigures)) return "Nothing was measured.";
  const unit = formatValue(median(suites.flatMap(({ unitMs }) => unitMs ?? [])), "ms");
  const others = papersCurves && suites.some(({ paper }) => paper) ? " where no other curve is named" : "";
  const caution = quick ? " This was a quick run, with too few rounds to rely on." : "";
  return `Measured on ${date.slice(0, 10)} with ${curve.toUpperCase()}${others}, on ${machine}. P was ${unit}.${caution}`;
}
