import { formatBytes } from "./display.js";

const REDRAW_MS = 250;
const CLEAR_LINE = "\r\x1b[K";

/** How far a piece of work has come. */
export interface Progress {
  bytes: number;
  total?: number | undefined;
  files?: { done: number; total: number };
}

let drawn = false;

/** Makes way for a line that stays. The progress is drawn again below it. */
export function clearProgress(): void {
  if (drawn) process.stderr.write(CLEAR_LINE);
  drawn = false;
}

/** A command's name as the label of its progress. */
export function gerundOf(verb: string): string {
  return `${verb.charAt(0).toUpperCase()}${verb.slice(1)}${verb.endsWith("ap") ? "p" : ""}ing`;
}

function describe({ bytes, total, files }: Progress, seconds: number): string {
  if (files) return `${files.done} of ${files.total} files, ${describe({ bytes }, seconds)}`;
  if (!bytes) return `${seconds.toFixed(0)} s`;
  const done = total
    ? `${Math.min(100, Math.floor((100 * bytes) / total))}% of ${formatBytes(total)}`
    : formatBytes(bytes);
  return `${done}, ${formatBytes(Math.round(bytes / seconds))}/s`;
}

/** Keeps one line up to date on a terminal while `work` runs. Quick work shows nothing. */
export async function withProgress<Result>(
  label: string,
  work: () => Promise<Result>,
  progress: Progress = { bytes: 0 },
): Promise<Result> {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return work();
  const start = performance.now();
  const timer = setInterval(() => {
    drawn = true;
    process.stderr.write(`${CLEAR_LINE}${label}: ${describe(progress, (performance.now() - start) / 1000)}`);
  }, REDRAW_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    clearProgress();
  }
}
