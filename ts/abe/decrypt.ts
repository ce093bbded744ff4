import { signalOption } from "../engine/abort.js";
import { invalidArgument } from "../engine/errors.js";
import { checkOptions } from "../engine/options.js";
import type { Authority } from "./authority.js";
import type { EncryptOptions } from "./encrypt.js";
import { aadOption, readHeader, sealedArgument } from "./file.js";
import { openHeader } from "./header.js";
import type { OutsourcedKey, RetrievalKey, SecretKey } from "./keys.js";
import { HttpProxy, type HttpProxyOptions } from "./outsourcing/http-proxy.js";
import { isOutsourcedKey, openThrough } from "./outsourcing/open.js";
import { WorkerProxy } from "./outsourcing/worker-proxy.js";
import { openPayload } from "./payload.js";
import { type ByteTransform, type Job, runStream, runWhole } from "./stream/job.js";

/**
 * What opens a file. A `RetrievalKey` opens the output of `transform`, and an `OutsourcedKey` needs `proxy`.
 *
 * @example
 * await decrypt({ transformKey, retrievalKey }, sealed, { proxy });
 */
export type DecryptionKey = SecretKey | Authority | RetrievalKey | OutsourcedKey;

/**
 * The options of `decrypt` and `decryptStream`.
 *
 * @example
 * await decrypt(key, sealed, { aad: "records/7", proxy: "https://proxy.example" });
 */
export interface DecryptOptions extends EncryptOptions, HttpProxyOptions {
  /** Who does the pairings: the address of a proxy, or the result of `startWorkerProxy`. It sees only the header. */
  proxy?: string | URL | WorkerProxy | undefined;
}

let hasWarned = false;

/** A program may pass one set of options with and without a proxy, so this cannot be an error. */
function warnOfUnusedHttpOptions(): void {
  if (hasWarned) return;
  hasWarned = true;
  console.warn("abke: timeout and headers apply only to a proxy's address. To bound any call, use signal");
}

function decryption(key: DecryptionKey, options: DecryptOptions | undefined, subject: string): Job {
  const known = ["aad", "signal", "proxy", "timeout", "headers"] as const;
  const { aad, proxy, timeout, headers } = checkOptions(options, subject, known);
  const overHttp = proxy !== undefined && !(proxy instanceof WorkerProxy);
  if (!overHttp && (timeout !== undefined || headers !== undefined)) warnOfUnusedHttpOptions();
  const context = aadOption(aad);
  if (proxy !== undefined) {
    const transformer = proxy instanceof WorkerProxy ? proxy : new HttpProxy(proxy, { timeout, headers });
    return async (input, write, signal) => {
      const header = await readHeader(input, ["Ciphertext"]);
      await openPayload(await openThrough(transformer, key, header, signal), context, input, write);
    };
  }
  if (isOutsourcedKey(key)) {
    throw invalidArgument("{ transformKey, retrievalKey } needs the proxy option. After transform, pass retrievalKey");
  }
  return async (input, write, signal) => {
    const header = await readHeader(input, ["Ciphertext", "ShortCiphertext"]);
    await openPayload(await openHeader(key, header, signal), context, input, write);
  };
}

/**
 * Opens a file. It returns all of the content or none.
 *
 * @example
 * const bytes = await decrypt(key, sealed, { aad: "record 7" });
 * const same = await decrypt(key, sealed, { aad: "record 7", proxy: "https://proxy.example" });
 * @throws {AbkeError} `NOT_SATISFIED` (see `missing`), `WRONG_AUTHORITY`, `INTEGRITY`, `MALFORMED`,
 * `UNSUPPORTED_VERSION`, `LIMIT_EXCEEDED`, `INVALID_ARGUMENT`, `ABORTED`, `TIMEOUT`. With a proxy, also `CONNECTION`,
 * `BUSY`, `DECLINED` and `PEER_MISBEHAVED`.
 */
export async function decrypt(
  key: DecryptionKey,
  sealed: Uint8Array,
  options?: DecryptOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  return runWhole(decryption(key, options, "decrypt"), sealedArgument(sealed), signalOption(options?.signal));
}

/**
 * `decrypt` for a stream of any length, in constant memory. Each chunk that comes out is authentic and in its place,
 * but the content is whole only if the stream ends without an error.
 *
 * @example
 * await response.body.pipeThrough(decryptStream(key)).pipeTo(destination);
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `decrypt` come through the stream.
 */
export function decryptStream(key: DecryptionKey, options?: DecryptOptions): ByteTransform {
  return runStream(decryption(key, options, "decryptStream"), signalOption(options?.signal));
}
