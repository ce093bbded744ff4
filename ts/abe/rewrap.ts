import { signalOption } from "../engine/abort.js";
import { concat } from "../engine/bytes.js";
import { checkOptions } from "../engine/options.js";
import type { Authority } from "./authority.js";
import { type AbortOptions, aadOption, replacingHeader, sealedArgument } from "./file.js";
import { rewrapHeader } from "./header.js";
import type { SecretKey } from "./keys.js";
import { readAuthenticStart } from "./payload.js";
import { type ByteTransform, type Job, runStream, runWhole } from "./stream/job.js";

/**
 * The options of `rewrap` and `rewrapStream`.
 *
 * @example
 * await rewrap(key, sealed, "doctor", { aad: "records/7" });
 */
export interface RewrapOptions extends AbortOptions {
  /**
   * What the file was encrypted with, or `""` if it had none. Another file in its place then gives `INTEGRITY`, and no
   * output. If it is left out, any file that the key opens gets the new policy.
   */
  aad?: Uint8Array | string | undefined;
}

function rewrapping(key: SecretKey | Authority, policy: string, aad: unknown): Job {
  const context = aad === undefined ? undefined : aadOption(aad);
  return replacingHeader(async (old, signal, payload) => {
    const { header, fileKey } = await rewrapHeader(key, old, policy, signal);
    if (context) return concat([header, await readAuthenticStart(fileKey, context, payload)]);
    fileKey.fill(0);
    return header;
  });
}

/**
 * Gives a file a new policy. `key` must open the old one. The payload is copied and its key stays the same, so this
 * does not lock out anyone who could open the old file and kept it. With `aad`, the first chunk is authenticated
 * before anything comes out. The rest is never checked.
 *
 * @example
 * const shared = await rewrap(key, sealed, "nurse or doctor or auditor", { aad: "records/7" });
 * @throws {AbkeError} `NOT_SATISFIED`, `WRONG_AUTHORITY`, `INTEGRITY`, `MALFORMED`, `UNSUPPORTED_VERSION`,
 * `POLICY_SYNTAX`, `POLICY_INVALID`, `LIMIT_EXCEEDED`, `INVALID_ARGUMENT`, `ABORTED`, `TIMEOUT`
 */
export async function rewrap(
  key: SecretKey | Authority,
  sealed: Uint8Array,
  policy: string,
  options?: RewrapOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const { aad, signal } = checkOptions(options, "rewrap", ["aad", "signal"]);
  return runWhole(rewrapping(key, policy, aad), sealedArgument(sealed), signalOption(signal));
}

/**
 * `rewrap` for a stream of any length, in constant memory.
 *
 * @example
 * await oldFile.pipeThrough(rewrapStream(authority, "doctor", { aad: "records/7" })).pipeTo(newFile);
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `rewrap` come through the stream.
 */
export function rewrapStream(key: SecretKey | Authority, policy: string, options?: RewrapOptions): ByteTransform {
  const { aad, signal } = checkOptions(options, "rewrapStream", ["aad", "signal"]);
  return runStream(rewrapping(key, policy, aad), signalOption(signal));
}
