/** Draws a suite's charts. */

import type { SuiteResult } from "../results.js";
import { drawBars } from "./bars.js";
import { drawLines } from "./lines.js";
import { escaped } from "./svg.js";

/** The SVG of each chart that has a figure. The default ink can be read on a light page and on a dark one. */
export function drawCharts(suite: SuiteResult, { ink = "#7a7f85", width = 680 } = {}): string[] {
  return (suite.charts ?? []).flatMap((chart) => {
    const rows = suite.rows.filter(
      ({ name, figures }) => (chart.rows?.includes(name) ?? true) && chart.columns.some((column) => figures[column]),
    );
    if (!rows.length) return [];
    const columns = chart.columns.filter((column) => rows.some(({ figures }) => figures[column]));
    const { parts, height } = (chart.lines ? drawLines : drawBars)({ ...chart, columns }, rows, { ink, width });

    const frame = `width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img"`;
    const type = `font-family="system-ui, sans-serif" font-size="12" fill="${ink}"`;
    const opening = `<svg xmlns="http://www.w3.org/2000/svg" ${frame} ${type}>`;
    const title = `<title>${escaped(`${suite.title}: ${columns.join(", ")}`)}</title>`;
    return [[opening, title, ...parts, "</svg>\n"].join("\n")];
  });
}
