import { signalOption } from "../engine/abort.js";
import { checkOptions } from "../engine/options.js";
import { type ArmorOptions, armouredIf, asTextIf } from "./armour.js";
import { aadOption, readHeader, sealedArgument } from "./file.js";
import type { DecryptionKeys } from "./opener.js";
import { openPayload, sealPayload } from "./payload.js";
import { RESEALING_OPTIONS, type ResealingOptions, resealing } from "./resealing.js";
import { type ByteTransform, type Job, produceStream, runStream, runWhole } from "./stream/job.js";
import { openSource } from "./stream/source.js";

/**
 * The options of `reencrypt` and `reencryptStream`.
 *
 * @example
 * await reencrypt(oldAuthority, sealed, "doctor", { to: newAuthority.publicKey, aad: "records/7" });
 */
export interface ReencryptOptions extends ResealingOptions {
  /** What the file was encrypted with. The new file has the same. */
  aad?: Uint8Array | string | undefined;
}

function reencryption(
  keys: DecryptionKeys,
  policy: string,
  options: (ReencryptOptions & ArmorOptions) | undefined,
  name: string,
): Job {
  const given = checkOptions(options, name, [...RESEALING_OPTIONS, "armor"]);
  const [aad, reseal] = [aadOption(given.aad), resealing(keys, policy, given, "renewed")];
  return armouredIf(given.armor, async (input, write, signal) => {
    const { header, oldKey, newKey } = await reseal(await readHeader(input, ["Ciphertext"]), signal);
    const opened = produceStream((writeContent) => openPayload(oldKey, aad, input, writeContent), signal);
    // This ends only after the old file's last chunk, so a file that was cut short never gets a last chunk of its own.
    const content = openSource(opened, "The content");
    try {
      // Waiting for the first chunk means that another file in this one's place gives no output at all.
      await content.input.atEnd();
      await write(header);
      await sealPayload(newKey, aad, content.input, write);
    } finally {
      content.close();
      oldKey.fill(0);
      newKey.fill(0);
    }
  });
}

/**
 * Decrypts a file and encrypts it again, under a new policy and a new file key. So it locks out someone who kept the
 * old file key, and with `to` someone who has the old master key. It cannot take back their copy of the old file.
 *
 * @example
 * const moved = await reencrypt(oldAuthority, sealed, "doctor", { to: newAuthority.publicKey, aad: "records/7" });
 * @throws {AbkeError} Those of `decrypt` and of `encrypt`. `INVALID_ARGUMENT` also for a file of several recipients
 * with no `also`, and for a `RetrievalKey` with no `to`
 */
export function reencrypt(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
  policy: string,
  options: ReencryptOptions & { armor: true },
): Promise<string>;
export function reencrypt(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
  policy: string,
  options?: ReencryptOptions & { armor?: false | undefined },
): Promise<Uint8Array<ArrayBuffer>>;
export function reencrypt(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
  policy: string,
  options?: ReencryptOptions & ArmorOptions,
): Promise<Uint8Array<ArrayBuffer> | string>;
export async function reencrypt(
  key: DecryptionKeys,
  sealed: Uint8Array | string,
  policy: string,
  options?: ReencryptOptions & ArmorOptions,
): Promise<Uint8Array<ArrayBuffer> | string> {
  const job = reencryption(key, policy, options, "reencrypt");
  return asTextIf(options?.armor, runWhole(job, sealedArgument(sealed), signalOption(options?.signal)));
}

/**
 * `reencrypt` for a stream of any length, in constant memory. Keep the old file until the stream has ended without an
 * error: what comes out before one is no whole file.
 *
 * @example
 * await oldFile.pipeThrough(reencryptStream(authority, "doctor", { aad: "scans/7" })).pipeTo(newFile);
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `reencrypt` come through the stream.
 */
export function reencryptStream(
  key: DecryptionKeys,
  policy: string,
  options?: ReencryptOptions & ArmorOptions,
): ByteTransform {
  return runStream(reencryption(key, policy, options, "reencryptStream"), signalOption(options?.signal));
}
