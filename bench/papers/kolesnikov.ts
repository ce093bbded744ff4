/** "Attribute-based Key Exchange with General Policies" (Kolesnikov, Krawczyk, Lindell, Malozemoff and Rabin, 2016). */

import { loadCurve } from "abke/hazmat";
import { type Case, check, ms, range, type Settings, type Suite } from "../case.js";
import { timeEach } from "../clock.js";
import { describe, logins, PAPERS_LOGIN, PHASES, TABLE_10_1 } from "../suites/login.js";
import { inCycles } from "./cycles.js";

const MACHINE = "The paper's figures are for native RELIC on the curve BN-P256, on an Intel Core i5-4210H at 2.9 GHz.";

export const PAPERS_SIZES = [10, 50, 200].flatMap((bits) => [1000, 10_000, 100_000].map((gates) => ({ bits, gates })));

export function gatesSuite({ quick }: Settings): Suite {
  const published: Record<string, Case["published"]> = {
    [describe({ bits: 10, gates: 1000 })]: { "server CPU": 67, "client CPU": 11 },
    [describe(PAPERS_LOGIN)]: TABLE_10_1,
  };
  return {
    id: "paper",
    loginCurvesOnly: true,
    paper: "kolesnikov",
    title: "Attributes against gates",
    about:
      "Logins of growing size, as in Figures 10.1 and 10.2 and Table 10.1 of Kolesnikov and others (2016). The " +
      "circuit is a shift register with one XOR for each AND, and the run fails unless every bit and every AND has " +
      `survived compiling. ${MACHINE}`,
    tables: [["server CPU", "client CPU", "wait", "client sends", "server sends"], PHASES],
    charts: [{ columns: PHASES }],
    cases: (quick ? PAPERS_SIZES.slice(0, 1) : PAPERS_SIZES).map((workload) => ({
      name: describe(workload),
      setUp: logins({ workload }),
      published: published[describe(workload)],
    })),
  };
}

export function signatureSuite(): Suite {
  const setUp: Case["setUp"] = async (context) => {
    const curve = await loadCurve(context.curve);
    const { keygen, sign, verify, verifyMany } = curve.signatures;
    const { publicKey, secretKey } = keygen();
    const messages = range(10, () => curve.g1Mul(curve.g1, curve.randomScalar()));
    const claims = messages.map((message) => ({ publicKey, message, signature: sign(secretKey, message) }));
    const verifyEach = (): boolean => claims.every(({ message, signature }) => verify(publicKey, message, signature));
    return async () => ({
      sign: ms(await timeEach(10, () => messages.map((message) => sign(secretKey, message)))),
      verify: ms(await timeEach(10, () => check(verifyEach(), "each signature verifies"))),
      "verify ten together": ms(await timeEach(1, () => check(verifyMany(claims), "the batch verifies"))),
    });
  };
  const published = {
    sign: inCycles(522_767, 2.9),
    verify: inCycles(12_316_919, 2.9),
    "verify ten together": inCycles(22_635_625, 2.9),
  };
  return {
    id: "signatures",
    paper: "kolesnikov",
    title: "BLS* signatures",
    about: `The signatures under a credential, as in Table 10.2 of Kolesnikov and others (2016). ${MACHINE}`,
    tables: [["sign", "verify", "verify ten together"]],
    cases: [{ name: "One key", setUp, published }],
  };
}
