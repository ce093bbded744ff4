/** The arithmetic alone. No public call skips decoding, so this uses the unshipped module that the tests compare with. */

import { type Case, ms, range, type Suite, times } from "../../case.js";
import { timeEach } from "../../clock.js";
import { BATCH, loadMcl, mclOperands } from "../../suites/arithmetic.js";
import { testSupport } from "../process.js";

type Reference = { callReference(verb: "setUp" | "work", input: object): Promise<unknown> };

function compare(operation: "pairing" | "g1-mul" | "g2-mul", count: number): Case["setUp"] {
  return async ({ curve }) => {
    const { callReference } = await testSupport<Reference>("reference");
    async function inReference(stock: boolean, count: number): Promise<() => Promise<number>> {
      const handle = Number(stock);
      await callReference("setUp", { handle, curve, stock, operation, count });
      return () => timeEach(count, () => callReference("work", { handle, curve }));
    }
    // Only ours gains from a long batch.
    const few = Math.min(count, 40);
    const [timeOurs, timeStock] = [await inReference(false, count), await inReference(true, few)];

    const mcl = await loadMcl(curve);
    const operands = range(few, (seed) => mclOperands(mcl, seed));
    const byMcl = ({ k, p, q }: (typeof operands)[number]) => {
      if (operation === "pairing") return mcl.pairing(p, q);
      return operation === "g1-mul" ? mcl.mul(p, k) : mcl.mul(q, k);
    };

    return async () => {
      const [ours, theirs, stock] = [
        await timeOurs(),
        await timeEach(few, () => operands.map(byMcl)),
        await timeStock(),
      ];
      return {
        abke: ms(ours),
        "mcl-wasm": ms(theirs),
        "stock arkworks": ms(stock),
        "speed over mcl": times(theirs / ours),
      };
    };
  };
}

export function decodedSuite(): Suite {
  return {
    id: "arithmetic-decoded",
    title: "Arithmetic, on decoded points",
    about: "The time for one operation, all in WebAssembly. Each pairing prepares its own point of G2.",
    tables: [["abke", "mcl-wasm", "stock arkworks", "speed over mcl"]],
    chart: { columns: ["abke", "mcl-wasm", "stock arkworks"], scaleEachRow: true },
    cases: [
      { name: "Pairing", setUp: compare("pairing", 5), targets: { "speed over mcl": { atLeast: 1.6 } } },
      {
        name: `G1 multiplication, each of ${BATCH}`,
        setUp: compare("g1-mul", BATCH),
        targets: { "speed over mcl": { atLeast: 2.2 } },
      },
      { name: `G2 multiplication, each of ${BATCH}`, setUp: compare("g2-mul", BATCH) },
    ],
  };
}
