import { signalOption } from "../engine/abort.js";
import { concat } from "../engine/bytes.js";
import { checkOptions } from "../engine/options.js";
import { type ArmorOptions, armouredIf, asTextIf } from "./armour.js";
import { aadOption, replacingHeader, sealedArgument } from "./file.js";
import type { DecryptionKeys } from "./opener.js";
import { readAuthenticStart } from "./payload.js";
import { RESEALING_OPTIONS, type ResealingOptions, resealing } from "./resealing.js";
import { type ByteTransform, type Job, runStream, runWhole } from "./stream/job.js";

/**
 * The options of `rewrap` and `rewrapStream`.
 *
 * @example
 * await rewrap(key, sealed, "doctor", { aad: "records/7" });
 */
export interface RewrapOptions extends ResealingOptions {
  /**
   * What the file was encrypted with, or `""` if it had none. Another file in its place then gives `INTEGRITY`, and no
   * output. If it is left out, any file that the key opens gets the new policy.
   */
  aad?: Uint8Array | string | undefined;
}

function rewrapping(
  keys: DecryptionKeys,
  policy: string,
  options: (RewrapOptions & ArmorOptions) | undefined,
  subject: string,
): Job {
  const given = checkOptions(options, subject, [...RESEALING_OPTIONS, "armor"]);
  const aad = given.aad === undefined ? undefined : aadOption(given.aad);
  const reseal = resealing(keys, policy, given, "kept");
  const job = replacingHeader(async (old, signal, payload) => {
    const { header, oldKey, newKey } = await reseal(old, signal);
    newKey.fill(0);
    if (aad) return concat([header, await readAuthenticStart(oldKey, aad, payload)]);
    oldKey.fill(0);
    return header;
  });
  return armouredIf(given.armor, job);
}

/**
 * Gives a file a new policy. `key` must open the old one. The payload is copied and its key stays the same, so this
 * does not lock out anyone who could open the old file and kept it: `reencrypt` does. With `aad`, the first chunk is
 * authenticated before anything comes out. The rest is never checked.
 *
 * @example
 * const shared = await rewrap(key, sealed, "nurse or doctor or auditor", { aad: "records/7" });
 * @throws {AbkeError} Those of `decrypt` and of `encrypt`. `INVALID_ARGUMENT` also for a file of several recipients
 * with no `also`, and for a `RetrievalKey` with no `to`
 */
export function rewrap(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
  policy: string,
  options: RewrapOptions & { armor: true },
): Promise<string>;
export function rewrap(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
  policy: string,
  options?: RewrapOptions & { armor?: false | undefined },
): Promise<Uint8Array<ArrayBuffer>>;
export function rewrap(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
  policy: string,
  options?: RewrapOptions & ArmorOptions,
): Promise<Uint8Array<ArrayBuffer> | string>;
export async function rewrap(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
  policy: string,
  options?: RewrapOptions & ArmorOptions,
): Promise<Uint8Array<ArrayBuffer> | string> {
  const job = rewrapping(key, policy, options, "rewrap");
  return asTextIf(options?.armor, runWhole(job, sealedArgument(sealed), signalOption(options?.signal)));
}

/**
 * `rewrap` for a stream of any length, in constant memory.
 *
 * @example
 * await oldFile.pipeThrough(rewrapStream(authority, "doctor", { aad: "records/7" })).pipeTo(newFile);
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `rewrap` come through the stream.
 */
export function rewrapStream(
  key: DecryptionKeys,
  policy: string,
  options?: RewrapOptions & ArmorOptions,
): ByteTransform {
  return runStream(rewrapping(key, policy, options, "rewrapStream"), signalOption(options?.signal));
}
