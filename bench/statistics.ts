/** Quantiles, and the test for a difference in timing. */

/** Interpolates between neighbours. */
export function quantile(values: readonly number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = fraction * (sorted.length - 1);
  const [below = Number.NaN, above = below] = sorted.slice(Math.floor(position));
  return below + (above - below) * (position % 1);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The mean, and the square of its standard error. */
function estimate(values: readonly number[]): [number, number] {
  const mean = sum(values) / values.length;
  return [mean, sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1) / values.length];
}

/** Welch's t, for two samples whose variances may differ. */
export function welch(a: readonly number[], b: readonly number[]): number {
  const [[meanA, errorA], [meanB, errorB]] = [estimate(a), estimate(b)];
  return meanA === meanB ? 0 : (meanA - meanB) / Math.sqrt(errorA + errorB);
}

const CROPS = [0.5, 0.75, 0.9, 0.95, 0.99, 1];
const FEWEST_KEPT = 10;

/** As in dudect: the largest |t| over several crops of the slow tail, where the machine's noise hides a leak. */
export function croppedWelch(a: readonly number[], b: readonly number[]): number {
  const statistics = CROPS.map((fraction) => {
    const limit = quantile([...a, ...b], fraction);
    const [keptA, keptB] = [a.filter((value) => value <= limit), b.filter((value) => value <= limit)];
    return fraction < 1 && Math.min(keptA.length, keptB.length) < FEWEST_KEPT ? 0 : Math.abs(welch(keptA, keptB));
  });
  return Math.max(...statistics);
}
