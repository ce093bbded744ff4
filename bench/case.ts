/** How a benchmark is declared. A suite is a table, a case is a row, and each round of a case reads its columns. */

import type { CurveName } from "abke";
import type { LoginSpec, Ticket } from "./login-spec.js";
import type { Remote } from "./remote.js";

export interface Settings {
  curve: CurveName;
  /** No curve was chosen, so the tables of a paper take that paper's own. */
  papersCurves?: boolean;
  /** Fewer cases and the fewest rounds: enough to see that everything works. */
  quick: boolean;
}

/** Of `memory` the largest reading counts. Of the others, the median. */
export type Unit = "ms" | "bytes" | "memory" | "times" | "percent" | "number";

export interface Quantity {
  value: number;
  unit: Unit;
}

/** By column. What a platform cannot measure is left undefined. */
export type Readings = Record<string, Quantity | string | undefined>;

/** A bound on a median: in P for a time, and otherwise in the column's own unit. */
export type Target = { atMost: number } | { atLeast: number };

/** What a case may ask of another process or worker: a key that holds these flags, and a file that needs them all. */
export type KeyMaker = {
  makeKeyAndFile(storedAuthority: Uint8Array, names: string[]): Promise<{ key: Uint8Array; file: Uint8Array }>;
};

/** Runs an operation of the unshipped module for `input.curve`, which has stock arkworks and the bare schemes. */
export type CallReference = (verb: string, input: { curve: CurveName; [name: string]: unknown }) => Promise<unknown>;

/** What a case may ask of Node or of the browser. */
export interface Context extends Settings {
  /** How far this process's memory has ever risen above where it began. A browser does not tell. */
  peakMemory?(): number;
  /** Starts another process or worker, which shares no cache with this one. */
  spawn(): Remote<KeyMaker>;
  loadReference(): Promise<CallReference>;
  /** Starts a login server elsewhere. */
  serve(spec: LoginSpec): Promise<Ticket & { usage?(): Promise<Usage> }>;
}

/** What a process has used so far. */
export interface Usage {
  cpuMs: number;
  peakMemory: number;
}

export type Round = () => Promise<Readings>;

/** What a paper reports for its own program and machine: in the column's unit, and as printed if that differs. */
export type Published = number | { value: number; printed: string };

export interface Case {
  name: string;
  /** Runs in a process or worker that ends with the suite. */
  setUp(context: Context): Promise<Round>;
  /** It takes one round, with no warm-up. */
  once?: boolean;
  /** Exactly so many rounds, where the time that they take would otherwise decide. */
  rounds?: { warmUp: number; measure: number };
  /** By column, on BLS12-381. */
  targets?: Record<string, Target>;
  /** By column. */
  published?: Record<string, Published | undefined>;
  /** Its place in a chart of lines. With no `series`, each column is a line. */
  point?: { attributes: number; series?: string };
  /** Another case of the suite. Each figure is also given as a multiple of that one's. */
  baseline?: string;
}

export interface Chart {
  title?: string;
  columns: string[];
  /** The cases to draw, if not all. */
  rows?: string[];
  /** Bars compare only within their row. */
  scaleEachRow?: boolean;
  /** Lines through the cases' points, in place of bars. */
  lines?: boolean;
}

/** Some cases to put in order of speed, by each of the columns and by the paper's figures in the first. */
export interface Ranking {
  title: string;
  /** From a short name to that of a column. */
  columns: Record<string, string>;
  /** From a short name to that of a case. */
  rows: Record<string, string>;
}

export interface Suite {
  id: string;
  title: string;
  /** What the figures are. The page shows the first sentence by itself too. */
  about: string;
  /** The columns to show, in as many tables as keep them readable. */
  tables: string[][];
  charts?: Chart[];
  rankings?: Ranking[];
  /** The paper whose table this repeats, by the word that picks it on the command line. */
  paper?: "squared" | "zavattoni" | "green" | "kolesnikov";
  /** Its cases share one process or worker, so that no difference between processes can change their order. */
  together?: boolean;
  /** It needs logins or mcl-wasm, which only BLS12-381 and BN254 have. */
  loginCurvesOnly?: boolean;
  /** Its bounds are checks on behaviour, and not among the targets for speed and size. */
  checks?: boolean;
  cases: Case[];
}

const inUnit = (unit: Unit) => (value: number | undefined) => (value === undefined ? undefined : { value, unit });

export const ms = inUnit("ms");
export const bytes = inUnit("bytes");
export const memory = inUnit("memory");
export const times = inUnit("times");
export const percent = inUnit("percent");
export const number = inUnit("number");

export const MIB = 2 ** 20;

export function range<Item>(length: number, item: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => item(index));
}

/** A wrong answer must not pass for a fast one. */
export function check(condition: unknown, claim: string): asserts condition {
  if (!condition) throw new Error(`It should hold that ${claim}`);
}
