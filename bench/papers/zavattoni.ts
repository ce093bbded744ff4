/** Tables II and IV of Zavattoni and others (2015). Their times are in thousands of cycles. */

import type { CurveName } from "abke";
import { type Case, ms, type Settings, type Suite, times } from "../case.js";
import { inCycles } from "./cycles.js";
import { bareAndCalled, blockTimer, bothWays, OPERATIONS, ROUNDS, waysOf } from "./measures.js";

const MACHINE =
  "The paper's figures are for native code on an Intel Core i7-4770 at 3.4 GHz, and on a BN curve of 254 bits that is " +
  "not abke's BN254.";

const kilocycles = (count: number) => inCycles(count, 3.4, "kcycles");

const RELATIVE = "times a G1 multiplication";

/** "One more pairing" is the difference that this many make to a product, for each. */
const FURTHER_PAIRS = 8;

/** Each row's time, and that time over a G1 multiplication's. */
const TABLE_II: [name: string, operation: string, time: number, relative: number][] = [
  ["Single pairing, U", "pairings.fresh", 1162, 5.95],
  ["Single pairing, K", "pairings.kept", 980, 5.03],
  ["One more pairing, U", "pairings.fresh", 483, 2.48],
  ["One more pairing, K", "pairings.kept", 280, 1.44],
  ["G1 multiplication, U", "g1.variable", 195, 1.0],
  ["G1 multiplication, K", "g1.table", 61, 0.31],
  ["G2 multiplication, U", "g2.variable", 354, 1.82],
  ["G2 multiplication, K", "g2.table", 161, 0.83],
  ["GT power, U", "gt.variable", 557, 2.86],
  ["GT power, K", "gt.table", 260, 1.33],
  ["G1 hash", "g1.hash", 72, 0.37],
  ["G2 hash", "g2.hash", 262, 1.34],
];

function table2(curve: CurveName): Suite {
  const cases = TABLE_II.map(
    ([name, operation, time, relative]): Case => ({
      name,
      rounds: { warmUp: 5, measure: 9 },
      published: { time: kilocycles(time), [RELATIVE]: relative },
      async setUp(context) {
        const timer = (timed: string, pairs?: number) => blockTimer({ ...context, curve }, timed, pairs);
        const [timeUnit, timeOne] = [await timer("g1.variable"), await timer(operation)];
        const timeMany = name.startsWith("One more") ? await timer(operation, 1 + FURTHER_PAIRS) : undefined;
        return async () => {
          const one = await timeOne();
          const each = timeMany ? ((await timeMany()) - one) / FURTHER_PAIRS : one;
          return { time: ms(each), [RELATIVE]: times(each / (operation === "g1.variable" ? one : await timeUnit())) };
        };
      },
    }),
  );
  return {
    id: "zavattoni-2",
    paper: "zavattoni",
    title: `Zavattoni and others, Table II, on ${curve.toUpperCase()}`,
    about: `The operations on a curve, with and without work done ahead. Each is done alone, on decoded points. ${MACHINE}`,
    tables: [["time", RELATIVE]],
    charts: [{ columns: ["time"] }],
    together: true,
    cases,
  };
}

/** With attributes in G1, the paper has [s] in G2, which is the placement OK. */
const SETTINGS = {
  G1: { scheme: "wat11-iv", optimize: "keygen" },
  G2: { scheme: "wat11-iv-g2", optimize: "encrypt" },
} as const;

/** Key generation, encryption, and decryption with Δ = 1. */
const TABLE_IV: [group: keyof typeof SETTINGS, count: number, times: [number, number, number]][] = [
  ["G1", 6, [652, 2384, 4606]],
  ["G2", 6, [1326, 2921, 3515]],
  ["G1", 20, [1699, 7150, 12_776]],
  ["G2", 20, [3994, 9129, 9528]],
];

function table4(curve: CurveName): Suite {
  const caseName = (group: string, count: number): string => `${count} attributes in ${group}`;
  return {
    id: "zavattoni-4",
    paper: "zavattoni",
    title: `Zavattoni and others, Table IV, on ${curve.toUpperCase()}`,
    about:
      "Waters's scheme with its attributes in G1, and with them in G2. Here those are wat11-iv OK and wat11-iv-g2, " +
      "under an AND of all the attributes. As in the paper, the attributes and the key are known ahead, so no " +
      `hashing is counted. ${MACHINE}`,
    tables: OPERATIONS.map(bothWays),
    charts: OPERATIONS.map((title) => ({ title, columns: bothWays(title) })),
    rankings: [6, 20].flatMap((count) =>
      OPERATIONS.map((operation) => ({
        title: `${operation} with ${count} attributes`,
        columns: waysOf(operation),
        rows: { "in G1": caseName("G1", count), "in G2": caseName("G2", count) },
      })),
    ),
    together: true,
    cases: TABLE_IV.map(([group, count, [keygen, encrypt, decrypt]]) => ({
      name: caseName(group, count),
      setUp: bareAndCalled({ options: { ...SETTINGS[group], curve }, count, recurring: true }),
      rounds: { ...ROUNDS, warmUp: 10 },
      published: {
        "bare keygen": kilocycles(keygen),
        "bare encrypt": kilocycles(encrypt),
        "bare decrypt": kilocycles(decrypt),
      },
    })),
  };
}

export function zavattoniSuites({ curve, papersCurves }: Settings): Suite[] {
  return [table2, table4].map((table) => table(papersCurves ? "bn254" : curve));
}
