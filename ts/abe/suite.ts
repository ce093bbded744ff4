/** The encryption schemes, and the module and the thread that a job on one of them runs in. */

import { AbkeError, invalidArgument } from "../engine/errors.js";
import { abeModules, type CurveName, schemesModules } from "../engine/modules.js";
import type { Preamble } from "../engine/preamble.js";
import type { Runner } from "../engine/runner.js";
import { runnerFor } from "../engine/worker.js";

export const SCHEMES = ["ac17-lu", "ac17", "wat11-i", "wat11-iv", "wat11-iv-g2", "rw13"] as const;
export const GOALS = ["encrypt", "keygen", "decrypt", "keygen+encrypt", "encrypt+decrypt"] as const;

/**
 * A CP-ABE scheme. `ac17` and `wat11-i` list every attribute in the public key, so they need a schema.
 *
 * @example
 * await Authority.create({ scheme: "rw13" });
 */
export type EncryptionScheme = (typeof SCHEMES)[number];

/**
 * The operations that should be fastest.
 *
 * @example
 * await Authority.create({ optimize: "keygen" });
 */
export type OptimizationGoal = (typeof GOALS)[number];

/**
 * Which group each component lives in: the best for encryption, for key generation or for decryption.
 *
 * @example
 * (await Authority.create({ optimize: "keygen" })).placement; // "OK"
 */
export type Placement = "OE" | "OK" | "OD" | "only";

/** What picks the module. */
export interface Suite {
  readonly curve: CurveName;
  readonly scheme: EncryptionScheme;
}

/** From about this much key or header, a job takes long enough to make a page stutter. */
const LARGE_BYTES = 4096;

/** A rough count of the header bytes that one character of a policy turns into. */
const BYTES_PER_CHARACTER = 16;

export function suiteOf({ kind, curve, scheme }: Preamble): Suite {
  const known = SCHEMES.find((name) => name === scheme);
  if (!known) throw new AbkeError("MALFORMED", `The ${kind} is damaged: ${scheme} is not an encryption scheme`);
  return { curve, scheme: known };
}

export function choiceOption<Name extends string>(value: unknown, option: string, names: readonly Name[]): Name {
  const choice = names.find((name) => name === value);
  if (!choice) throw invalidArgument(`${option} must be one of ${names.map((name) => `"${name}"`).join(", ")}`);
  return choice;
}

export function policyArgument(policy: unknown): string {
  if (typeof policy !== "string") throw invalidArgument("The policy must be a string");
  return policy;
}

/** Seconds since 1970, for `today` and `now` in a policy. */
export function now(): number {
  return Math.floor(Date.now() / 1000);
}

/** Where a job on these keys, headers and policies should run. */
export function runnerForWork(...inputs: (Uint8Array | string)[]): Runner {
  const sizes = inputs.map((input) => input.length * (typeof input === "string" ? BYTES_PER_CHARACTER : 1));
  return runnerFor({ large: sizes.some((size) => size > LARGE_BYTES) });
}

/** Runs an operation of `rust/wasm/src/abe` in the smallest module that has the scheme. */
export function run<Output>(runner: Runner, { curve, scheme }: Suite, verb: string, input: object): Promise<Output> {
  return runner.call((scheme === "ac17-lu" ? abeModules : schemesModules)[curve], `abe.${verb}`, input);
}

/** Freezes what the engine describes, since changing it could not change the key. */
export function frozen<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}
