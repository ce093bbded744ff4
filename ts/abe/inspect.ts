import { abortError, unlessAborted } from "../engine/abort.js";
import { type AbortOptions, onlySignal, readHeader, sealedArgument } from "./file.js";
import { type HeaderInfo, inspectHeader } from "./header.js";
import { type ByteSource, openSource } from "./stream/source.js";

/**
 * Reads a file's policy, scheme, curve and authority id, with no key. The file's first bytes are enough, if they hold
 * the whole header. It may be armoured. A stream is read that far and then cancelled. Only decryption shows that the header is honest.
 *
 * @example
 * const { policy } = await inspect(fileInput.files[0]);
 * @throws {AbkeError} `MALFORMED`, `UNSUPPORTED_VERSION`, `LIMIT_EXCEEDED`, `INVALID_ARGUMENT`, `ABORTED`, `TIMEOUT`,
 * and `CONNECTION` if the stream fails
 */
export async function inspect(sealed: ByteSource | string, options?: AbortOptions): Promise<HeaderInfo> {
  const signal = onlySignal(options, "inspect");
  const { input, close } = openSource(
    typeof sealed === "string" ? sealedArgument(sealed) : sealed,
    "The encrypted file",
  );
  try {
    const info = readHeader(input, ["Ciphertext"]).then((header) => inspectHeader(header, signal));
    return await (signal ? unlessAborted(info, signal) : info);
  } catch (error) {
    throw signal?.aborted ? abortError(signal) : error;
  } finally {
    close();
  }
}
