/** A group of bars for each row. */

import type { Chart } from "../case.js";
import type { Row } from "../results.js";
import { formatValue } from "../tables.js";
import { colourAt, type Drawing, heading, LINE, legend, rectangle, type Style, text } from "./svg.js";

const [GAP, LABEL_ROOM] = [9, 132];

export function drawBars({ title, columns, scaleEachRow }: Chart, rows: Row[], style: Style): Drawing {
  const groups = rows.map(({ name, figures }) => ({
    name,
    bars: columns.flatMap((column, index) => {
      const figure = figures[column];
      if (!figure) return [];
      const ours = { colour: colourAt(index), value: figure.value, unit: figure.unit, published: false };
      return figure.published ? [ours, { ...ours, value: figure.published, published: true }] : [ours];
    }),
  }));
  const allBars = groups.flatMap(({ bars }) => bars);
  const withPaper = allBars.some(({ published }) => published);

  const { parts, height } = legend(title, columns, withPaper, style);
  let y = height;
  for (const { name, bars } of groups) {
    const longest = Math.max(Number.MIN_VALUE, ...(scaleEachRow ? bars : allBars).map(({ value }) => value));
    const caption = heading(name, y + GAP, style.width);
    parts.push(...caption.parts);
    y = caption.height + 1;
    for (const { colour, value, unit, published } of bars) {
      const length = Math.max(1, (value / longest) * (style.width - LABEL_ROOM));
      const label = formatValue(value, unit) + (published ? " (paper)" : "");
      parts.push(rectangle(1, y, length, colour, published), text(length + 7, y, label));
      y += LINE;
    }
  }
  return { parts, height: y };
}
