/** mcl-wasm, which gives the unit P and is a peer in the arithmetic. */

import type { CurveName } from "abke";
import { range } from "./case.js";
import { offTheBooks } from "./clock.js";
import { median } from "./statistics.js";

export type Mcl = typeof import("mcl-wasm");

export async function loadMcl(curve: CurveName): Promise<Mcl> {
  const { default: mcl } = (await import("mcl-wasm")) as unknown as { default: Mcl };
  await mcl.init(curve === "bn254" ? mcl.BN_SNARK1 : mcl.BLS12_381);
  mcl.verifyOrderG1(true);
  mcl.verifyOrderG2(true);
  return mcl;
}

/** Random operands, with the points in affine form as if just decoded. */
export function mclOperands(mcl: Mcl, seed: number) {
  const k = new mcl.Fr();
  k.setByCSPRNG();
  return { k, p: mcl.normalize(mcl.hashAndMapToG1(`${seed}`)), q: mcl.normalize(mcl.hashAndMapToG2(`${seed}`)) };
}

/** One instance of mcl's WebAssembly, whose operands are addresses in its own memory. */
interface Instance {
  sallocCopy(words: Uint32Array): number;
  _mclBn_pairing(result: number, p: number, q: number): void;
}

const WARMING_PAIRINGS = 25;

/**
 * Times P, one pairing on BLS12-381. The median of three forgives the first for waking the core.
 *
 * mcl's functions use the instance that was loaded last, and a case may load one for another curve. So this holds on to
 * its own, and calls that directly.
 */
export async function pairingUnit(): Promise<() => number> {
  const mcl = await loadMcl("bls12-381");
  const instance = (mcl as unknown as { mod: Instance }).mod;
  const { p, q } = mclOperands(mcl, 0);
  const place = (value: object): number => instance.sallocCopy((value as { a_: Uint32Array }).a_);
  const addresses = [place(new mcl.GT()), place(p), place(q)] as const;
  const once = (): number => offTheBooks(() => instance._mclBn_pairing(...addresses));
  range(WARMING_PAIRINGS, once);
  return () => median(range(3, once));
}
