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
  target?: Target;
  met?: boolean;
  published?: number;
}

export interface Row extends Pick<Case, "name" | "baseline"> {
  rounds: number;
  figures: Record<string, Figure>;
  texts: Record<string, string>;
  error?: string;
}

export interface SuiteResult extends Omit<Suite, "cases"> {
  rows: Row[];
  /** The median P of its rounds. */
  unitMs: number;
}

export interface Report extends Settings {
  date: string;
  machine: string;
  suites: SuiteResult[];
}

/** One round, with the P that was timed just before it. */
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
  return { ...figure, cold: cold && read(cold), inP: median(samples.map((sample) => read(sample) / sample.unitMs)) };
}

export function summarise(benchmark: Case, { curve }: Settings, samples: Sample[], cold?: Sample): Row {
  const row: Row = {
    name: benchmark.name,
    baseline: benchmark.baseline,
    rounds: samples.length,
    figures: {},
    texts: {},
  };
  for (const [column, reading] of Object.entries(samples[0]?.readings ?? {})) {
    if (typeof reading === "string") row.texts[column] = reading;
    if (typeof reading !== "object") continue;
    const figure = figureOf(column, reading.unit, samples, cold);
    const target = curve === "bls12-381" ? benchmark.targets?.[column] : undefined;
    const value = figure.inP ?? figure.value;
    const met = target && ("atMost" in target ? value <= target.atMost : value >= target.atLeast);
    row.figures[column] = { ...figure, target, met, published: benchmark.published?.[column] };
  }
  return row;
}
