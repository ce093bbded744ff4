/** What a run yields: plain data, which is also its JSON. */

import type { Case, Readings, Settings, Suite, Target, Unit } from "./case.js";
import { median, quantile } from "./statistics.js";

export interface Figure {
  unit: Unit;
  /** The median of the warm rounds, or the largest reading of memory. */
  value: number;
  quartiles: [number, number];
  /** The first round in a fresh process. */
  cold?: number;
  /** For a time, the median of each round's ratio to the P of that round. */
  inP?: number;
  /** The least and the greatest of those ratios. */
  rangeInP?: [number, number];
  target?: Target;
  met?: boolean;
  /** A paper's figure in this unit, and as it is printed there if that differs. */
  published?: number;
  printed?: string;
}

export interface Row extends Pick<Case, "name" | "baseline" | "point"> {
  rounds: number;
  figures: Record<string, Figure>;
  texts: Record<string, string>;
  /** Why it took no more rounds. Its figures are those of the rounds before. */
  error?: string;
}

export interface SuiteResult extends Omit<Suite, "cases"> {
  rows: Row[];
  /** The median P of its rounds, if it had any. */
  unitMs?: number;
  /** Some of its cases had rounds left. */
  unfinished?: boolean;
}

export interface Report extends Settings {
  date: string;
  machine: string;
  suites: SuiteResult[];
}

/** One round, with the P that was timed around it. */
export interface Sample {
  readings: Readings;
  unitMs: number;
}

function figureOf(column: string, unit: Unit, samples: Sample[], cold: Sample | undefined): Figure {
  const read = (sample: Sample): number => (sample.readings[column] as { value: number }).value;
  const values = samples.map(read);
  const figure: Figure = {
    unit,
    value: unit === "memory" ? Math.max(...values) : median(values),
    quartiles: [quantile(values, 0.25), quantile(values, 0.75)],
  };
  if (unit !== "ms") return figure;
  const ratios = samples.map((sample) => read(sample) / sample.unitMs);
  const time = { ...figure, cold: cold && read(cold) };
  // A coarse clock can time P as 0.
  if (!ratios.every(Number.isFinite)) return time;
  return { ...time, inP: median(ratios), rangeInP: [Math.min(...ratios), Math.max(...ratios)] };
}

export function summarise(benchmark: Case, { curve }: Settings, samples: Sample[], cold?: Sample): Row {
  const row: Row = {
    name: benchmark.name,
    baseline: benchmark.baseline,
    point: benchmark.point,
    rounds: samples.length,
    figures: {},
    texts: {},
  };
  for (const [column, reading] of Object.entries(samples[0]?.readings ?? {})) {
    if (typeof reading === "string") row.texts[column] = reading;
    if (typeof reading !== "object") continue;
    const figure = figureOf(column, reading.unit, samples, cold);
    // A ratio over a time of 0 is no figure.
    if (![figure.value, ...figure.quartiles].every(Number.isFinite)) continue;
    const target = curve === "bls12-381" ? benchmark.targets?.[column] : undefined;
    const value = figure.unit === "ms" ? (figure.inP ?? Number.NaN) : figure.value;
    const met = target && ("atMost" in target ? value <= target.atMost : value >= target.atLeast);
    const paper = benchmark.published?.[column];
    const { value: published, printed } = typeof paper === "object" ? paper : { value: paper, printed: undefined };
    row.figures[column] = { ...figure, target, met, published, printed };
  }
  return row;
}
