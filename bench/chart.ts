/** Draws a suite as bars, in SVG that needs no style sheet. */

import type { Unit } from "./case.js";
import type { SuiteResult } from "./results.js";
import { formatValue } from "./tables.js";

/** Each has a contrast of 3 or more with both white and near-black. */
const COLOURS = ["#1f9482", "#bd7d12", "#8474d6", "#d45d79"];
const [BAR, LINE, GAP, LABEL_ROOM, CHARACTER] = [11, 15, 9, 132, 6.8];

interface Bar {
  colour: string;
  value: number;
  unit: Unit;
  published: boolean;
}

const escaped = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const text = (x: number, y: number, content: string, attributes = ""): string =>
  `<text x="${x.toFixed(1)}" y="${y + BAR - 1}"${attributes}>${escaped(content)}</text>`;

function rectangle(x: number, y: number, width: number, colour: string, hollow: boolean): string {
  const paint = hollow ? `fill="none" stroke="${colour}" stroke-dasharray="3 2"` : `fill="${colour}"`;
  return `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="${BAR}" rx="2" ${paint}/>`;
}

/** The default ink can be read on a light page and on a dark one. */
export function drawChart(
  { title, chart, rows }: SuiteResult,
  { ink = "#7a7f85", width = 680 } = {},
): string | undefined {
  const columns = chart?.columns.filter((column) => rows.some(({ figures }) => figures[column])) ?? [];
  if (!columns.length) return undefined;
  const colourOf = (column: string): string => COLOURS[columns.indexOf(column) % COLOURS.length] as string;
  const groups = rows
    .map(({ name, figures }) => ({
      name,
      bars: columns.flatMap((column): Bar[] => {
        const figure = figures[column];
        if (!figure) return [];
        const ours = { colour: colourOf(column), value: figure.value, unit: figure.unit, published: false };
        return figure.published ? [ours, { ...ours, value: figure.published, published: true }] : [ours];
      }),
    }))
    .filter(({ bars }) => bars.length);
  const allBars = groups.flatMap(({ bars }) => bars);

  const parts: string[] = [];
  let [x, y] = [1, 2];
  const keys = columns.map((column) => ({ label: column, colour: colourOf(column), hollow: false }));
  if (allBars.some((bar) => bar.published))
    keys.push({ label: "the paper, on its machine", colour: ink, hollow: true });
  for (const { label, colour, hollow } of keys) {
    const room = BAR + 20 + label.length * CHARACTER;
    if (x + room > width) [x, y] = [1, y + LINE];
    parts.push(rectangle(x, y, BAR, colour, hollow), text(x + BAR + 5, y, label));
    x += room;
  }
  y += LINE;

  for (const { name, bars } of groups) {
    const longest = Math.max(...(chart?.scaleEachRow ? bars : allBars).map(({ value }) => value));
    parts.push(text(0, y + GAP, name, ' font-weight="600"'));
    y += GAP + LINE + 1;
    for (const { colour, value, unit, published } of bars) {
      const length = Math.max(1, (value / longest) * (width - LABEL_ROOM));
      const label = formatValue(value, unit) + (published ? " (paper)" : "");
      parts.push(rectangle(1, y, length, colour, published), text(length + 7, y, label));
      y += LINE;
    }
  }

  const frame = `width="${width}" height="${y}" viewBox="0 0 ${width} ${y}" role="img"`;
  const type = `font-family="system-ui, sans-serif" font-size="12" fill="${ink}"`;
  const opening = `<svg xmlns="http://www.w3.org/2000/svg" ${frame} ${type}>`;
  return [opening, `<title>${escaped(title)}</title>`, ...parts, "</svg>\n"].join("\n");
}
