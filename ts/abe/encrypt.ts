import { signalOption } from "../engine/abort.js";
import { bytesOrUtf8 } from "../engine/bytes.js";
import { checkOptions } from "../engine/options.js";
import { type ArmorOptions, armouredIf, asTextIf } from "./armour.js";
import type { AuthorityPublicKey } from "./authority.js";
import { type AbortOptions, aadOption } from "./file.js";
import { sealPayload } from "./payload.js";
import { alsoOption, type Recipient, sealHeader } from "./recipients.js";
import { type ByteTransform, type Job, runStream, runWhole } from "./stream/job.js";

/** The options that writing and reading a file share. */
export interface AadOptions extends AbortOptions {
  /** Context, such as a record's id. It is not stored, and the file opens only with the same again. */
  aad?: Uint8Array | string | undefined;
}

/**
 * The options of `encrypt` and `encryptStream`.
 *
 * @example
 * await encrypt(publicKey, "nurse", record, { aad: "records/7" });
 */
export interface EncryptOptions extends AadOptions {
  /** Up to 15 further authorities, each with a policy of its own. A key that meets any one opens the file. */
  also?: readonly Recipient[] | undefined;
}

function encryption(first: Recipient, options: (EncryptOptions & ArmorOptions) | undefined, subject: string): Job {
  const given = checkOptions(options, subject, ["aad", "also", "armor", "signal"]);
  const [aad, others] = [aadOption(given.aad), alsoOption(given.also)];
  return armouredIf(given.armor, async (input, write, signal) => {
    const { header, fileKey } = await sealHeader(first, others, signal);
    try {
      await write(header);
      await sealPayload(fileKey, aad, input, write);
    } finally {
      fileKey.fill(0);
    }
  });
}

/**
 * Encrypts bytes, or a string as UTF-8, so that only keys that meet `policy` open them. Anyone can read the policy.
 * The clause that the public key requires, if any, is ANDed into it. With `armor`, the result is a string.
 *
 * @example
 * const sealed = await encrypt(authority.publicKey, "nurse and clearance >= 3", "blood type: 0", { aad: "record 7" });
 * @throws {AbkeError} `POLICY_SYNTAX`, `POLICY_INVALID`, `LIMIT_EXCEEDED`, `INVALID_ARGUMENT`, `ABORTED`, `TIMEOUT`
 */
export function encrypt(
  publicKey: AuthorityPublicKey,
  policy: string,
  data: Uint8Array | string,
  options: EncryptOptions & { armor: true },
): Promise<string>;
export function encrypt(
  publicKey: AuthorityPublicKey,
  policy: string,
  data: Uint8Array | string,
  options?: EncryptOptions & { armor?: false | undefined },
): Promise<Uint8Array<ArrayBuffer>>;
export function encrypt(
  publicKey: AuthorityPublicKey,
  policy: string,
  data: Uint8Array | string,
  options?: EncryptOptions & ArmorOptions,
): Promise<Uint8Array<ArrayBuffer> | string>;
export async function encrypt(
  publicKey: AuthorityPublicKey,
  policy: string,
  data: Uint8Array | string,
  options?: EncryptOptions & ArmorOptions,
): Promise<Uint8Array<ArrayBuffer> | string> {
  const job = encryption({ publicKey, policy }, options, "encrypt");
  return asTextIf(options?.armor, runWhole(job, bytesOrUtf8(data, "The data"), signalOption(options?.signal)));
}

/**
 * `encrypt` for a stream of any length, in constant memory. The format is the same.
 *
 * @example
 * const sealed = file.stream().pipeThrough(encryptStream(authority.publicKey, "nurse or doctor"));
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `encrypt` come through the stream.
 */
export function encryptStream(
  publicKey: AuthorityPublicKey,
  policy: string,
  options?: EncryptOptions & ArmorOptions,
): ByteTransform {
  return runStream(encryption({ publicKey, policy }, options, "encryptStream"), signalOption(options?.signal));
}
