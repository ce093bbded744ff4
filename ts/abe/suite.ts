/** The encryption schemes, and the thread that a job on one of them runs on. */

import { AbkeError, invalidArgument } from "../engine/errors.js";
import { ENCRYPTION_SCHEMES } from "../engine/generated/registry.js";
import type { CurveName } from "../engine/modules.js";
import type { Origin } from "../engine/operations/abe.js";
import type { Preamble } from "../engine/preamble.js";
import type { Runner } from "../engine/runner.js";
import { runnerFor } from "../engine/worker.js";

export const GOALS = ["encrypt", "keygen", "decrypt", "keygen+encrypt", "encrypt+decrypt"] as const;

/**
 * A CP-ABE scheme. `ac17` and `wat11-i` list every attribute in the public key, so they need a schema.
 *
 * @example
 * await Authority.create({ scheme: "rw13" });
 */
export type EncryptionScheme = (typeof ENCRYPTION_SCHEMES)[number];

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
export type Placement = Origin["placement"];

/** What picks the module. */
export interface EncryptionSuite {
  readonly curve: CurveName;
  readonly scheme: EncryptionScheme;
}

/** From about this much key or header, a job takes long enough to make a page stutter. */
const LARGE_BYTES = 4096;

/** A rough count of the header bytes that one character of a policy turns into. */
const BYTES_PER_CHARACTER = 16;

export function suiteOf({ kind, curve, scheme }: Preamble): EncryptionSuite {
  const known = ENCRYPTION_SCHEMES.find((name) => name === scheme);
  if (!known) throw new AbkeError("MALFORMED", `The ${kind} is damaged: ${scheme} is not an encryption scheme`);
  return { curve, scheme: known };
}

/** The options of a method that had none at first, and so may be passed to `list.map`, which gives an index in their place. */
export function optionsUnlessIndex<Options>(options: Options | number | undefined): Options | undefined {
  return typeof options === "number" ? undefined : (options ?? undefined);
}

export function policyArgument(policy: unknown): string {
  if (typeof policy !== "string") throw invalidArgument("The policy must be a string");
  return policy;
}

/** Where a job on these keys, headers and policies should run. */
export function runnerForWork(...inputs: (Uint8Array | string)[]): Runner {
  const sizes = inputs.map((input) => input.length * (typeof input === "string" ? BYTES_PER_CHARACTER : 1));
  return runnerFor({ large: sizes.some((size) => size > LARGE_BYTES) });
}
