/** "ABE Squared": Table 1, Table 9 and Figure 3. */

import type { CurveName } from "abke";
import type { EncryptionScheme, OptimizationGoal } from "abke/abe";
import { type Case, ms, type Readings, type Settings, type Suite } from "../case.js";
import { attributes, flags, hasSmallUniverse, schemaOf } from "../suites/encryption.js";
import { inCycles } from "./cycles.js";
import { BATCH, bareAndCalled, blockTimer, bothWays, OPERATIONS, POINT_COUNTS, ROUNDS, waysOf } from "./measures.js";
import { TABLE_1, TABLE_6A, TABLE_9, TABLE_9_SIZES, TABLE_11, type Variant } from "./squared-figures.js";

const MACHINE = "The paper's figures are for native RELIC, on an AMD Ryzen 7 PRO 4750 at 4.1 GHz.";
const HASHING =
  "As in the paper, the policy is an AND of all the attributes, and the bare figures count the hashing of every " +
  "attribute and use each key once. As called, the attributes are seen before, so no hashing is counted. Unlike the " +
  "paper, abke keeps a table for each attribute that recurs, as a small universe's do in both.";

const kilocycles = (count?: number) => (count === undefined ? undefined : inCycles(count, 4.1, "kcycles"));

export const CURVES = Object.keys(TABLE_1) as CurveName[];

/** In the order of Table 1. abke has one method for a sum of multiples, so it serves for both TBE and MBE. */
const BLOCKS: [column: string, operation: string, width?: number][] = [
  ...["G1", "G2"].flatMap((group) =>
    Object.entries({ VBE: "variable", FBE: "table", TBE: "two", MBE: "two", hash: "hash" }).map(
      ([name, method]): [string, string] => [`${group} ${name}`, `${group.toLowerCase()}.${method}`],
    ),
  ),
  ["GT VBE", "gt.variable"],
  ["pairing", "pairings.fresh"],
  ["two pairings", "pairings.fresh", 2],
];

/** The paper has no such columns. They show what the schemes pay, since a point alone leaves most SIMD lanes empty. */
const batchesIn = (group: string): typeof BLOCKS =>
  Object.entries({ VBE: "variable", FBE: "table", hash: "hash" }).map(([name, method]) => [
    `${group} ${name}, each of ${BATCH}`,
    `${group.toLowerCase()}.${method}`,
    BATCH,
  ]);

function blocksOn(curve: CurveName): Case {
  return {
    name: curve.toUpperCase(),
    rounds: { warmUp: 5, measure: 9 },
    published: Object.fromEntries(BLOCKS.map(([column], index) => [column, kilocycles(TABLE_1[curve][index])])),
    async setUp(context) {
      const timers = new Map<string, () => Promise<number>>();
      for (const [column, operation, width] of [...BLOCKS, ...batchesIn("G1"), ...batchesIn("G2")]) {
        timers.set(column, await blockTimer({ ...context, curve }, operation, width));
      }
      return async () => {
        const readings: Readings = {};
        for (const [column, time] of timers) readings[column] = ms(await time());
        return readings;
      };
    },
  };
}

function table1(curves: CurveName[]): Suite {
  const inGroup = (group: string, ...names: string[]): string[] => names.map((name) => `${group} ${name}`);
  const tables = [
    ...["G1", "G2"].flatMap((group) => [inGroup(group, "VBE", "FBE", "hash"), inGroup(group, "TBE", "MBE")]),
    ["GT VBE", "pairing", "two pairings"],
    ...["G1", "G2"].map((group) => batchesIn(group).map(([column]) => column)),
  ];
  return {
    id: "squared-1",
    paper: "squared",
    title: "ABE Squared, Table 1",
    about:
      "The operations on a curve that the encryption schemes are made of. As in the paper each is done alone, on " +
      `decoded points, and some are timed again in a batch, as abke's schemes do them. abke's multiplications run in constant time, and most of RELIC's do not. ${MACHINE}`,
    tables,
    charts: tables.map((columns) => ({ columns })),
    cases: curves.map(blocksOn),
  };
}

const VARIANTS = Object.keys(TABLE_6A) as Variant[];
const GOAL_OF_PLACEMENT: Record<string, OptimizationGoal> = { OE: "encrypt", OK: "keygen", OD: "decrypt" };

const caseName = (variant: Variant, count: number): string => `${variant}, ${attributes(count)}`;

/** Key generation, encryption and decryption, where the paper gives them. */
function printedTimes(curve: CurveName, variant: Variant, count: number): (number | undefined)[] {
  if (curve === "bls12-381" && variant === "rw13 OE") return TABLE_11[count] ?? [];
  const size = TABLE_9_SIZES.indexOf(count);
  return TABLE_9[curve][variant]?.filter((_, index) => index % TABLE_9_SIZES.length === size) ?? [];
}

function schemeCase(curve: CurveName, variant: Variant, count: number): Case {
  const [scheme, placement] = variant.split(" ") as [EncryptionScheme, string];
  const schema = hasSmallUniverse(scheme) ? schemaOf(flags(count)) : undefined;
  const [times, points] = [printedTimes(curve, variant, count), TABLE_6A[variant]?.(count)];
  return {
    name: caseName(variant, count),
    setUp: bareAndCalled({ options: { curve, scheme, optimize: GOAL_OF_PLACEMENT[placement], schema }, count }),
    rounds: ROUNDS,
    point: { attributes: count, series: variant },
    published: Object.fromEntries([
      ...OPERATIONS.map((operation, index) => [`bare ${operation}`, kilocycles(times[index])]),
      ...POINT_COUNTS.map((column, index) => [column, points?.[index]]),
    ]),
  };
}

const SIZES = ["set-up", "public key", "secret key", "header"];

const FOR_ENCRYPTION = VARIANTS.filter((variant) => variant.endsWith("OE"));

/** As in Tables 12 and 13, each scheme runs an operation in the placement that is made for it. */
const CONTENDERS: Record<(typeof OPERATIONS)[number], Variant[]> = {
  keygen: VARIANTS.filter((variant) => variant.endsWith("OK")),
  encrypt: FOR_ENCRYPTION,
  decrypt: FOR_ENCRYPTION.map((variant) => (variant === "ac17 OE" ? "ac17 OD" : variant)),
};

function table9(curve: CurveName, sizes: number[]): Suite {
  const largest = Math.max(...sizes);
  const at = (variant: Variant): string => caseName(variant, largest);
  const source =
    curve === "bn254" ? " Its Table 9 has no BN254, so these are from Table 7a, which has three schemes." : "";
  return {
    id: `squared-9-${curve}`,
    paper: "squared",
    title: `ABE Squared, Table 9, on ${curve.toUpperCase()}`,
    about:
      `Five encryption schemes in each of their placements, with set-up and sizes. ${HASHING} ${MACHINE}${source} ` +
      "Its counts of points are from Table 6a, which miscounts some keys. It prints " +
      "no time for set-up.",
    tables: [...OPERATIONS.map(bothWays), SIZES, POINT_COUNTS],
    charts: OPERATIONS.map((title) => ({ title, columns: bothWays(title), rows: VARIANTS.map(at) })),
    rankings: OPERATIONS.map((operation) => ({
      title: `${operation} with ${attributes(largest)}`,
      columns: waysOf(operation),
      rows: Object.fromEntries(CONTENDERS[operation].map((variant) => [variant, at(variant)])),
    })),
    together: true,
    cases: sizes.flatMap((count) => VARIANTS.map((variant) => schemeCase(curve, variant, count))),
  };
}

function sweep(curve: CurveName, sizes: number[]): Suite {
  const plotted = ["set-up", ...OPERATIONS.flatMap(bothWays), "secret key", "header"];
  return {
    id: "squared-sweep",
    paper: "squared",
    title: `ABE Squared, Figure 3, on ${curve.toUpperCase()}`,
    about:
      `How the costs of the five schemes grow with the attributes. ${HASHING} ${MACHINE} Its Figure 3 prints no ` +
      "numbers, so they are from its Tables 7a, 9 and 11.",
    tables: [...OPERATIONS.map(bothWays), SIZES],
    charts: plotted.map((title) => ({ title, columns: [title], lines: true })),
    together: true,
    cases: FOR_ENCRYPTION.flatMap((variant) =>
      sizes.map((count) => ({ ...schemeCase(curve, variant, count), rounds: { ...ROUNDS, measure: 3 } })),
    ),
  };
}

export function squaredSuites({ curve, papersCurves, quick }: Settings): Suite[] {
  const curves = papersCurves ? CURVES : [curve];
  return [
    table1(curves),
    ...curves.map((each) => table9(each, quick ? [1] : TABLE_9_SIZES)),
    sweep(curve, quick ? [1, 5] : Object.keys(TABLE_11).map(Number)),
  ];
}
