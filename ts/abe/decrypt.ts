import { signalOption } from "../engine/abort.js";
import { checkOptions } from "../engine/options.js";
import type { AadOptions } from "./encrypt.js";
import { aadOption, readHeader, sealedArgument } from "./file.js";
import { type DecryptionKeys, opener, PROXY_OPTIONS, type ProxyChoice } from "./opener.js";
import { openPayload } from "./payload.js";
import { type ByteTransform, type Job, runStream, runWhole } from "./stream/job.js";

/**
 * The options of `decrypt` and `decryptStream`.
 *
 * @example
 * await decrypt(key, sealed, { aad: "records/7", proxy: "https://proxy.example" });
 */
export interface DecryptOptions extends AadOptions, ProxyChoice {}

function decryption(keys: DecryptionKeys, options: DecryptOptions | undefined, subject: string): Job {
  const given = checkOptions(options, subject, ["aad", "signal", ...PROXY_OPTIONS]);
  const [aad, { kinds, open }] = [aadOption(given.aad), opener(keys, given)];
  return async (input, write, signal) => {
    await openPayload(await open(await readHeader(input, kinds), signal), aad, input, write);
  };
}

/**
 * Opens a file, from its bytes or its armour with a key, or with whichever of a list fits. It returns all of the content or none.
 *
 * @example
 * const bytes = await decrypt(key, sealed, { aad: "record 7" });
 * const same = await decrypt(key, sealed, { aad: "record 7", proxy: "https://proxy.example" });
 * @throws {AbkeError} `NOT_SATISFIED` (see `missing`), `WRONG_AUTHORITY`, `INTEGRITY`, `MALFORMED`,
 * `UNSUPPORTED_VERSION`, `LIMIT_EXCEEDED`, `INVALID_ARGUMENT`, `ABORTED`, `TIMEOUT`. With a proxy, also `CONNECTION`,
 * `BUSY`, `DECLINED` and `PEER_MISBEHAVED`.
 */
export async function decrypt(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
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
export function decryptStream(key: DecryptionKeys, options?: DecryptOptions): ByteTransform {
  return runStream(decryption(key, options, "decryptStream"), signalOption(options?.signal));
}
