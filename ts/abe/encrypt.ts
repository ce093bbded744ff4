import { signalOption } from "../engine/abort.js";
import { type Bytes, bytesOrUtf8 } from "../engine/bytes.js";
import { checkOptions } from "../engine/options.js";
import type { AuthorityPublicKey } from "./authority.js";
import { type AbortOptions, aadOption } from "./file.js";
import { sealHeader } from "./header.js";
import { sealPayload } from "./payload.js";
import { type ByteTransform, type Job, runStream, runWhole } from "./stream/job.js";

/**
 * The options of `encrypt` and `encryptStream`.
 *
 * @example
 * await encrypt(publicKey, "nurse", record, { aad: "records/7" });
 */
export interface EncryptOptions extends AbortOptions {
  /** Context, such as a record's id. It is not stored, and the file opens only with the same again. */
  aad?: Uint8Array | string | undefined;
}

function encryption(publicKey: AuthorityPublicKey, policy: string, aad: Bytes): Job {
  return async (input, write, signal) => {
    const { header, fileKey } = await sealHeader(publicKey, policy, signal);
    try {
      await write(header);
      await sealPayload(fileKey, aad, input, write);
    } finally {
      fileKey.fill(0);
    }
  };
}

/**
 * Encrypts bytes, or a string as UTF-8, so that only keys that meet `policy` open them. Anyone can read the policy.
 *
 * @example
 * const sealed = await encrypt(authority.publicKey, "nurse and clearance >= 3", "blood type: 0", { aad: "record 7" });
 * @throws {AbkeError} `POLICY_SYNTAX`, `POLICY_INVALID`, `LIMIT_EXCEEDED`, `INVALID_ARGUMENT`, `ABORTED`, `TIMEOUT`
 */
export async function encrypt(
  publicKey: AuthorityPublicKey,
  policy: string,
  data: Uint8Array | string,
  options?: EncryptOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const { aad, signal } = checkOptions(options, "encrypt", ["aad", "signal"]);
  return runWhole(encryption(publicKey, policy, aadOption(aad)), bytesOrUtf8(data, "The data"), signalOption(signal));
}

/**
 * `encrypt` for a stream of any length, in constant memory. The format is the same.
 *
 * @example
 * const sealed = file.stream().pipeThrough(encryptStream(authority.publicKey, "nurse or doctor"));
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `encrypt` come through the stream.
 */
export function encryptStream(publicKey: AuthorityPublicKey, policy: string, options?: EncryptOptions): ByteTransform {
  const { aad, signal } = checkOptions(options, "encryptStream", ["aad", "signal"]);
  return runStream(encryption(publicKey, policy, aadOption(aad)), signalOption(signal));
}
