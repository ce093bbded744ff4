/** The arithmetic alone. No public call skips decoding, so this uses the unshipped module that the tests compare with. */

import type { CurveName } from "abke";
import { type Case, type Context, ms, range, type Suite, times } from "../../case.js";
import { timeEach } from "../../clock.js";
import { loadMcl, mclOperands } from "../../mcl.js";
import { BATCH } from "../../suites/arithmetic.js";

type Operation = "pairing" | "g1-mul" | "g2-mul";

/** Only ours gains from a longer batch. */
const LONGEST_PLAIN_BATCH = 40;

async function timers({ curve, loadReference }: Context, operation: Operation, count: number) {
  const callReference = await loadReference();
  async function inReference(stock: boolean, count: number): Promise<() => Promise<number>> {
    const handle = Number(stock);
    await callReference("setUp", { handle, curve, stock, operation, count });
    return () => timeEach(count, () => callReference("work", { handle, curve }));
  }
  const few = Math.min(count, LONGEST_PLAIN_BATCH);
  return { timeOurs: await inReference(false, count), timeStock: await inReference(true, few), few };
}

function compare(operation: Operation, count: number): Case["setUp"] {
  return async (context) => {
    const { timeOurs, timeStock, few } = await timers(context, operation, count);
    const mcl = await loadMcl(context.curve);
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
    loginCurvesOnly: true,
    title: "Arithmetic, on decoded points",
    about: "The time for one operation, all in WebAssembly. Each pairing prepares its own point of G2.",
    tables: [["abke", "mcl-wasm", "stock arkworks", "speed over mcl"]],
    charts: [{ columns: ["abke", "mcl-wasm", "stock arkworks"], scaleEachRow: true }],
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

function againstStock(name: string, curve: CurveName, operation: Operation, count: number): Case {
  return {
    name: `${curve.toUpperCase()}, ${name}`,
    targets: { "speed over arkworks": { atLeast: 2 } },
    async setUp(context) {
      const { timeOurs, timeStock } = await timers({ ...context, curve }, operation, count);
      return async () => {
        const [ours, stock] = [await timeOurs(), await timeStock()];
        return { abke: ms(ours), "stock arkworks": ms(stock), "speed over arkworks": times(stock / ours) };
      };
    },
  };
}

export function otherCurvesSuite(): Suite {
  return {
    id: "arithmetic-curves",
    title: "Arithmetic, on the curves that are only for encryption",
    about:
      "The time for one operation on decoded points, all in WebAssembly. Stock arkworks has no GLV on these curves, " +
      "and on BLS12-446 it finds 53 lines that it does not use.",
    tables: [["abke", "stock arkworks", "speed over arkworks"]],
    cases: (["bls12-446", "bn446", "bn382"] as const).flatMap((curve) => [
      againstStock("pairing", curve, "pairing", 3),
      againstStock(`G1 multiplication, each of ${BATCH}`, curve, "g1-mul", BATCH),
    ]),
  };
}
