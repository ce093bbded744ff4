import type { Authority } from "./authority.js";
import { type AbortOptions, onlySignal, replacingHeader, sealedArgument } from "./file.js";
import { rewrapHeader } from "./header.js";
import type { SecretKey } from "./keys.js";
import { type ByteTransform, runStream, runWhole } from "./stream/job.js";

/**
 * Gives a file a new policy. `key` must open the old one. The payload is neither changed nor checked, and its key
 * stays the same, so this does not lock out anyone who could open the old file and kept it.
 *
 * @example
 * const shared = await rewrap(key, sealed, "nurse or doctor or auditor");
 * @throws {AbkeError} `NOT_SATISFIED`, `WRONG_AUTHORITY`, `INTEGRITY`, `MALFORMED`, `UNSUPPORTED_VERSION`,
 * `POLICY_SYNTAX`, `POLICY_INVALID`, `LIMIT_EXCEEDED`, `INVALID_ARGUMENT`, `ABORTED`
 */
export async function rewrap(
  key: SecretKey | Authority,
  sealed: Uint8Array,
  policy: string,
  options?: AbortOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const job = replacingHeader((header) => rewrapHeader(key, header, policy));
  return runWhole(job, sealedArgument(sealed), onlySignal(options, "rewrap"));
}

/**
 * `rewrap` for a stream of any length, in constant memory.
 *
 * @example
 * await oldFile.pipeThrough(rewrapStream(authority, "doctor")).pipeTo(newFile);
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `rewrap` come through the stream.
 */
export function rewrapStream(key: SecretKey | Authority, policy: string, options?: AbortOptions): ByteTransform {
  const job = replacingHeader((header) => rewrapHeader(key, header, policy));
  return runStream(job, onlySignal(options, "rewrapStream"));
}
