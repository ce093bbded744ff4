import { invalidArgument } from "../engine/errors.js";
import { GARBLING, type PredicateSource } from "../engine/operations/hazmat.js";
import { checkOptions } from "../engine/options.js";
import type { CallSync } from "../engine/runner.js";
import { checkBigInt } from "./arguments.js";
import type { LabelPair } from "./types.js";

/**
 * "The first output of this Bristol Fashion circuit equals `result`", which is 1 if left out.
 *
 * @example
 * const sumIsSeven: Predicate = { circuit: await readFile("adder64.txt", "utf8"), result: 7n };
 */
export interface Predicate {
  circuit: string;
  result?: bigint;
}

/**
 * What the garbler keeps and sends.
 *
 * @example
 * const { garbled, inputLabels, trueLabel } = curve.garbling.garble(predicate);
 */
export interface GarbledCircuit {
  /** For the evaluator: the hash key, then 16 bytes for each AND gate. */
  garbled: Uint8Array;
  /** Both labels of each of the predicate's `wires`. */
  inputLabels: LabelPair[];
  /** The label that proves the predicate true. */
  trueLabel: Uint8Array;
}

/**
 * Privacy-free half gates. The evaluator knows its own bits, and can reach the true label only if they satisfy the
 * predicate.
 *
 * @example
 * const predicate = { circuit: "1 3\n2 1 1\n1 1\n2 1 0 1 2 AND" };
 * const { garbled, inputLabels, trueLabel } = curve.garbling.garble(predicate);
 * curve.garbling.evaluate(predicate, garbled, inputLabels.map((pair) => pair[1]), [true, true]); // trueLabel
 */
export interface Garbling {
  /** The input wires that are left after optimisation, in the order that labels and bits go in, and the AND gates. */
  describe(predicate: Predicate): { wires: number[]; andGates: number };
  /** A fresh garbling. */
  garble(predicate: Predicate): GarbledCircuit;
  /** The output label, from one label of each wire and the bit that it stands for. */
  evaluate(
    predicate: Predicate,
    garbled: Uint8Array,
    labels: readonly Uint8Array[],
    bits: readonly boolean[],
  ): Uint8Array;
  /** The true label if this is the honest garbling under these labels, and `undefined` if not. */
  verify(predicate: Predicate, garbled: Uint8Array, inputLabels: readonly LabelPair[]): Uint8Array | undefined;
}

function toSource(predicate: Predicate): PredicateSource {
  checkOptions(predicate, "a predicate", ["circuit", "result"]);
  const result = checkBigInt(predicate?.result ?? 1n, "result");
  if (result < 0n) throw invalidArgument("result must not be negative");
  return { text: predicate?.circuit, result: Array.from(result.toString(2), (digit) => digit === "1").reverse() };
}

export function createGarbling(call: CallSync): Garbling {
  return {
    describe: (predicate) => call(GARBLING.describe, { source: toSource(predicate) }),
    garble: (predicate) => call(GARBLING.garble, { source: toSource(predicate) }),
    evaluate: (predicate, garbled, labels, bits) =>
      call(GARBLING.evaluate, { source: toSource(predicate), garbled, labels, bits }),
    verify: (predicate, garbled, inputLabels) =>
      call(GARBLING.verify, { source: toSource(predicate), garbled, inputLabels }),
  };
}
