/** Lines over the number of attributes. */

import { type Chart, range } from "../case.js";
import type { Row } from "../results.js";
import { formatValue } from "../tables.js";
import { BAR, colourAt, type Drawing, dashed, LINE, legend, type Style, text } from "./svg.js";

const [LEFT, RIGHT, PLOT_HEIGHT, MOST_STEPS] = [62, 14, 200, 5];

/** A paper's figure that is further above ours would flatten every line, so it is left to the table. */
const HEADROOM = 3;

/** From 0 to `largest` or just past it, in steps of 1, 2 or 5 times a power of ten. */
function ticks(largest: number): number[] {
  const least = (largest > 0 ? largest : 1) / MOST_STEPS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return range(Math.ceil((least * MOST_STEPS) / step) + 1, (index) => index * step);
}

export function drawLines({ title, columns }: Chart, rows: Row[], style: Style): Drawing {
  const ours = rows.flatMap(({ point, figures }) =>
    columns.flatMap((column) => {
      const figure = figures[column];
      return point && figure ? [{ ...figure, x: point.attributes, series: point.series ?? column }] : [];
    }),
  );
  const ceiling = HEADROOM * Math.max(...ours.map(({ value }) => value));
  const theirs = ours.flatMap(({ published, ...point }) =>
    published && published <= ceiling ? [{ ...point, value: published }] : [],
  );
  const names = [...new Set(ours.map(({ series }) => series))];
  const { parts, height } = legend(title, names, theirs.length > 0, style);

  const across = ticks(Math.max(...ours.map(({ x }) => x)));
  const up = ticks(Math.max(...[...ours, ...theirs].map(({ value }) => value)));
  const bottom = height + LINE + PLOT_HEIGHT;
  const xOf = (x: number): number => LEFT + (x / Math.max(...across)) * (style.width - LEFT - RIGHT);
  const yOf = (value: number): number => bottom - (value / Math.max(...up)) * PLOT_HEIGHT;
  for (const value of up) {
    parts.push(
      `<path d="M${LEFT} ${yOf(value).toFixed(1)}H${style.width - RIGHT}" stroke="${style.ink}" opacity="0.25"/>`,
      text(LEFT - 5, yOf(value) - BAR / 2, formatValue(value, ours[0]?.unit ?? "ms"), ' text-anchor="end"'),
    );
  }
  const centred = ' text-anchor="middle"';
  parts.push(...across.filter(Number.isInteger).map((x) => text(xOf(x), bottom + 5, String(x), centred)));
  parts.push(text((LEFT + style.width - RIGHT) / 2, bottom + 5 + LINE, "attributes", centred));

  for (const [index, name] of names.entries()) {
    const colour = colourAt(index);
    for (const points of [ours, theirs]) {
      const places = points
        .filter(({ series }) => series === name)
        .map(({ x, value }) => [xOf(x).toFixed(1), yOf(value).toFixed(1)]);
      const paint = points === ours ? `fill="none" stroke="${colour}" stroke-width="2"` : dashed(colour);
      const dot = `r="2.5" stroke="${colour}" fill="${points === ours ? colour : "none"}"`;
      parts.push(
        `<polyline points="${places.join(" ")}" ${paint}/>`,
        ...places.map(([x, y]) => `<circle cx="${x}" cy="${y}" ${dot}/>`),
      );
    }
  }
  return { parts, height: bottom + 5 + 2 * LINE };
}
