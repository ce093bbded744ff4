/** How the papers measure: one building block at a time, and a scheme with nothing around it. */

import type { AuthorityOptions } from "abke/abe";
import { type Case, type Context, check, ms, number, type Readings, type Round } from "../case.js";
import { timed, timeEach } from "../clock.js";
import { allOf, flags, seenBefore } from "../suites/encryption.js";

/** Enough for the order of the schemes to be told from noise, and few enough for five curves in minutes. */
export const ROUNDS = { warmUp: 2, measure: 5 };

const BLOCKS_IN_A_ROUND = 8;
export const BATCH = 48;

let lastHandle = 0;
let lastBatch = 0;

/**
 * Times an operation of `rust/wasm/src/reference/blocks.rs` that takes `width` operands. For a whole `BATCH`, it gives
 * the time for each.
 */
export async function blockTimer({ curve, loadReference }: Context, operation: string, width = 1) {
  const [call, handle] = [await loadReference(), ++lastHandle];
  const [count, divisor] = width === BATCH ? [1, BATCH] : [BLOCKS_IN_A_ROUND, BLOCKS_IN_A_ROUND];
  await call("setUpBlock", { curve, handle, operation, width, count });
  return () => timeEach(divisor, () => call("work", { curve, handle }));
}

export interface Trial {
  options: AuthorityOptions;
  count: number;
  /** The bare scheme meets the same attributes and the same key in every round. Otherwise both are new. */
  recurring?: boolean;
}

async function bare({ curve, loadReference }: Context, { options, count, recurring = false }: Trial): Promise<Round> {
  const [call, handle] = [await loadReference(), ++lastHandle];
  const step = (name: string, input: object = {}) => call(`bare${name}`, { ...input, curve, handle });
  const time = async (name: string, input: object = {}) => ms((await timed(() => step(name, input)))[0]);
  await step("Start", options);

  return async (): Promise<Readings> => {
    // A schema fixes the names, and its scheme hashes none.
    const values = recurring || options.schema ? flags(count) : flags(count, `b${++lastBatch}_`);
    await step("Compile", { policy: allOf(values) });
    const times = {
      "set-up": await time("SetUp", options),
      "bare keygen": await time("Keygen", { values, keepKey: recurring }),
      "bare encrypt": await time("Encrypt"),
    };
    const [decryption, isRight] = await timed(() => step("Decrypt"));
    check(isRight, "the bare scheme decrypts to what it encrypted");
    const points = (await step("Count")) as number[];
    const counts = POINT_COUNTS.map((column, index) => [column, number(points[index])]);
    return { ...times, "bare decrypt": ms(decryption), ...Object.fromEntries(counts) };
  };
}

export const POINT_COUNTS = ["key in G1", "key in G2", "ciphertext in G1", "ciphertext in G2"];

export const OPERATIONS = ["keygen", "encrypt", "decrypt"] as const;

/** An operation's two columns. The paper's figure goes with the first. */
export const waysOf = (operation: string) => ({ bare: `bare ${operation}`, "as called": `${operation} as called` });
export const bothWays = (operation: string): string[] => Object.values(waysOf(operation));

/** Each round runs the bare scheme, and then the package as a user calls it. */
export function bareAndCalled(trial: Trial): Case["setUp"] {
  return async (context) => {
    const onCurve = { ...context, curve: trial.options.curve ?? context.curve };
    const [bareRound, calledRound] = [
      await bare(onCurve, trial),
      await seenBefore(trial.count, trial.options)(onCurve),
    ];
    return async () => {
      const [readings, { keygen, encrypt, decrypt, ...sizes }] = [await bareRound(), await calledRound()];
      const called = { "keygen as called": keygen, "encrypt as called": encrypt, "decrypt as called": decrypt };
      return { ...readings, ...called, ...sizes };
    };
  };
}
