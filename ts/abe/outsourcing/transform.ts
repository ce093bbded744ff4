import { type AbortOptions, onlySignal, replacingHeader, sealedArgument } from "../file.js";
import { transformHeader } from "../header.js";
import type { TransformKey } from "../keys.js";
import { type ByteTransform, runStream, runWhole } from "../stream/job.js";

/**
 * A proxy's share of decryption. It does the pairings and learns nothing of the content. The result has a small
 * header of constant size and the same payload, and only the matching `RetrievalKey` opens it.
 *
 * @example
 * const { transformKey, retrievalKey } = await key.outsource();
 * const short = await transform(transformKey, sealed);
 * const bytes = await decrypt(retrievalKey, short);
 * @throws {AbkeError} `NOT_SATISFIED`, `WRONG_AUTHORITY`, `MALFORMED`, `UNSUPPORTED_VERSION`, `LIMIT_EXCEEDED`,
 * `INVALID_ARGUMENT`, `ABORTED`, `TIMEOUT`
 */
export async function transform(
  transformKey: TransformKey,
  sealed: Uint8Array | string,
  options?: AbortOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const job = replacingHeader((header, signal) => transformHeader(transformKey, header, signal));
  return runWhole(job, sealedArgument(sealed), onlySignal(options, "transform"));
}

/**
 * `transform` for a stream of any length, in constant memory.
 *
 * @example
 * return new Response(stored.pipeThrough(transformStream(transformKey)));
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `transform` come through the stream.
 */
export function transformStream(transformKey: TransformKey, options?: AbortOptions): ByteTransform {
  const job = replacingHeader((header, signal) => transformHeader(transformKey, header, signal));
  return runStream(job, onlySignal(options, "transformStream"));
}
