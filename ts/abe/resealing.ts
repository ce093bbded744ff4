/** What `rewrap` and `reencrypt` share: they open one header, and make another. */

import type { Bytes } from "../engine/bytes.js";
import { invalidArgument } from "../engine/errors.js";
import { Authority } from "./authority.js";
import type { AbortOptions } from "./file.js";
import { authoritiesOf, wrongKey } from "./header.js";
import { keyList } from "./key-list.js";
import { SecretKey } from "./keys.js";
import { type DecryptionKeys, opener, PROXY_OPTIONS, type ProxyChoice } from "./opener.js";
import { AuthorityPublicKey } from "./public-key.js";
import { alsoOption, type Recipient, sealHeader } from "./recipients.js";

export const RESEALING_OPTIONS = ["to", "also", "aad", "signal", ...PROXY_OPTIONS] as const;

/** Who a file is for from now on. */
export interface ResealingOptions extends AbortOptions, ProxyChoice {
  /**
   * The public key for the new policy, and so the source of the required clause. By default it is the one inside the
   * key that opened the file, which may be an older revision than the authority's.
   */
  to?: AuthorityPublicKey | undefined;
  /** Further recipients. A file that has several needs this option, where `[]` drops the others. */
  also?: readonly Recipient[] | undefined;
}

/** The caller wipes both keys, which are equal if the old one is kept. */
export interface Resealed {
  header: Bytes;
  oldKey: Bytes;
  newKey: Bytes;
}

function publicKeyIn(key: unknown): AuthorityPublicKey {
  if (key instanceof SecretKey || key instanceof Authority) return key.publicKey;
  throw wrongKey(key, "a SecretKey or an Authority, since no other key holds a public key to use in place of `to`");
}

/** Checks the options at once, and gives the step from an old header to a new one. */
export function resealing(
  keys: DecryptionKeys,
  policy: string,
  options: ResealingOptions,
  fileKeyIs: "kept" | "renewed",
): (header: Bytes, signal: AbortSignal) => Promise<Resealed> {
  const { to, also } = options;
  if (to !== undefined && !(to instanceof AuthorityPublicKey)) throw wrongKey(to, "an AuthorityPublicKey as `to`");
  const [list, others] = [keyList(keys), alsoOption(also)];
  const { openAndName } = opener(keys, options);

  return async (old, signal) => {
    const newestFirst = to ? [] : list.map(publicKeyIn).sort((a, b) => b.revision - a.revision);
    const { fileKey: oldKey, key } = await openAndName(old, signal);
    try {
      const { length } = authoritiesOf(old);
      if (length > 1 && also === undefined) {
        throw invalidArgument(`The file has ${length} recipients. List those to keep in also, or give [] to drop them`);
      }
      const publicKey = to ?? newestFirst.find(({ id }) => id === publicKeyIn(key).id) ?? publicKeyIn(key);
      const sealed = await sealHeader({ publicKey, policy }, others, signal, fileKeyIs === "kept" ? oldKey : undefined);
      return { header: sealed.header, oldKey, newKey: sealed.fileKey };
    } catch (error) {
      oldKey.fill(0);
      throw error;
    }
  };
}
