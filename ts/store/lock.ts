/** A key under a passphrase: an armoured age file around its text form. See docs/formats.md. */

import type { Bytes } from "../engine/bytes.js";
import { invalidArgument } from "../engine/errors.js";
import { refuseOptions } from "../engine/options.js";
import { bytesOf, type Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import { lockBytes, unlockBytes } from "./passphrase.js";
import type { StoredType } from "./store.js";

/**
 * Encrypts a key or credential under a passphrase, as text to keep anywhere. `unlock` reads it, and so does `age -d`.
 * It takes a second or two, and 256 MiB. In a page that happens in a worker, and elsewhere on the calling thread.
 *
 * @example
 * await writeFile("clinic.key", await lock(authority, passphrase));
 * @throws `INVALID_ARGUMENT`; `LIMIT_EXCEEDED` if memory is short; `CONNECTION` if a page cannot load the code;
 * `UNSUPPORTED_PLATFORM`
 */
export async function lock(object: Stored, passphrase: string): Promise<string> {
  refuseOptions(arguments[2], "lock");
  bytesOf(object);
  const content = new TextEncoder().encode(object.toText());
  return lockBytes(content, passphrase).finally(() => content.fill(0));
}

/**
 * Opens what `lock` gave, and reads it through `type.from`, with all of its checks.
 *
 * @example
 * const authority = await unlock(await readFile("clinic.key"), passphrase, Authority);
 * @throws `INTEGRITY` for a wrong passphrase or a changed file; `MALFORMED` for anything but a locked key; what
 * `type.from` throws; and the errors of `lock`
 */
export async function unlock<Value>(locked: StoredForm, passphrase: string, type: StoredType<Value>): Promise<Value> {
  refuseOptions(arguments[3], "unlock");
  if (typeof type?.from !== "function") {
    throw invalidArgument("unlock takes the locked key, its passphrase and a class, such as Authority");
  }
  const content = await unlockBytes(locked, passphrase);
  let bytes: Bytes | undefined;
  try {
    ({ bytes } = unpackStored(content));
    return await type.from(bytes);
  } finally {
    content.fill(0);
    bytes?.fill(0);
  }
}
