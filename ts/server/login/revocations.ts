/** The revocation lists that a server holds. None counts before its signature has been checked. */

import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { IssuerPublicKey } from "../../credentials/issuer-public-key.js";
import { MAX_LIST_LEAD_MS, type RevocationList, verifyList } from "../../credentials/revocation-list.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { bytesOf } from "../../engine/stored.js";

const MAX_WAITING_BYTES = 64 * 1024 * 1024;
/** Any stranger's hello can set off a reminder. */
const REMINDER_MS = 60_000;

const fingerprint = (list: RevocationList): string => createHash("sha256").update(bytesOf(list)).digest("hex");
const isCurrent = (list: RevocationList): boolean => Date.now() < list.lapsesAt;
const isAhead = (list: RevocationList): boolean => list.madeAt > Date.now() + MAX_LIST_LEAD_MS;
const oldestFirst = (a: RevocationList, b: RevocationList): number => a.madeAt - b.madeAt;
const timeOf = (ms: number): string => new Date(ms).toISOString();

function checkTimes(list: RevocationList): void {
  const subject = `The revocation list for key ${list.keyId}`;
  if (!isCurrent(list)) {
    throw new AbkeError("EXPIRED", `${subject} lapsed at ${timeOf(list.lapsesAt)}. Get a new one from the issuer`);
  }
  if (isAhead(list)) {
    throw invalidArgument(`${subject} is dated over ten minutes ahead. Check the issuer's clock and this server's`);
  }
}

/** An older list would let in again whoever has been revoked since. */
function checkSuccession(held: RevocationList | undefined, list: RevocationList, { name }: IssuerPublicKey): void {
  if (!held || list.madeAt > held.madeAt || fingerprint(list) === fingerprint(held)) return;
  const fault = list.madeAt < held.madeAt ? "is older than" : "differs from, and has the same time as,";
  throw invalidArgument(`This revocation list for "${name}" ${fault} the one in use, of ${timeOf(held.madeAt)}`);
}

/** Its methods that change it must be called one at a time. */
export class Revocations {
  /** By key id. A list outlasts its key's withdrawal, so that no older one counts if the key comes back. */
  #verified = new Map<string, RevocationList>();
  /** Every key that the server has had, so that a withdrawn one's lists are checked as they come. */
  readonly #known = new Map<string, IssuerPublicKey>();
  /** Lists whose key has not come, by their hash. Any may be forged, so none takes another's place. */
  readonly #waiting = new LRUCache<string, RevocationList>({
    maxSize: MAX_WAITING_BYTES,
    sizeCalculation: (list) => 1024 + bytesOf(list).length + 8 * list.ids.length,
  });
  readonly #remindedAt = new Map<string, number>();

  /** Takes all the lists of these keys, or none. A list for any other key fails no call, whatever is wrong with it. */
  async merge(lists: readonly RevocationList[], keys: readonly IssuerPublicKey[]): Promise<void> {
    const [verified, early] = [new Map(this.#verified), [] as RevocationList[]];
    for (const list of [...lists].sort(oldestFirst)) {
      const key = keys.find(({ id }) => id === list.keyId);
      if (key) {
        await verifyList(list, key);
        checkTimes(list);
        checkSuccession(verified.get(key.id), list, key);
        if (verified.get(key.id)?.madeAt !== list.madeAt) verified.set(key.id, list);
      } else if (isCurrent(list) && !isAhead(list)) {
        early.push(list);
      }
    }
    this.#verified = verified;
    for (const list of early) {
      const withdrawn = this.#known.get(list.keyId);
      if (withdrawn) await this.#takeIfNewerAndTrue(list, withdrawn);
      else this.#waiting.set(fingerprint(list), list);
    }
  }

  /** For each of these keys, takes the newest true list that came before it, and drops the rest. */
  async adopt(keys: readonly IssuerPublicKey[]): Promise<void> {
    for (const key of keys) if (key.revocable) this.#known.set(key.id, key);
    for (const [hash, list] of [...this.#waiting.entries()].sort(([, a], [, b]) => oldestFirst(b, a))) {
      const key = keys.find(({ id }) => id === list.keyId);
      if (!key) continue;
      await this.#takeIfNewerAndTrue(list, key);
      this.#waiting.delete(hash);
    }
  }

  async #takeIfNewerAndTrue(list: RevocationList, key: IssuerPublicKey): Promise<void> {
    const isNewer = list.madeAt > (this.#verified.get(key.id)?.madeAt ?? -1);
    if (isNewer && (await isSigned(list, key))) this.#verified.set(key.id, list);
  }

  /** The current list of each of these keys that has one. */
  current(keys: readonly IssuerPublicKey[]): RevocationList[] {
    return [...new Set(keys.map(({ id }) => id))].flatMap((id) => this.#verified.get(id) ?? []).filter(isCurrent);
  }

  /** An error for each revocable key that has no current list, but not twice in a minute. */
  reminders(keys: readonly IssuerPublicKey[]): AbkeError[] {
    return keys.flatMap(({ id, name, revocable }) => {
      const list = this.#verified.get(id);
      if (!revocable || (list && isCurrent(list))) {
        this.#remindedAt.delete(id);
        return [];
      }
      if (performance.now() - (this.#remindedAt.get(id) ?? -Infinity) < REMINDER_MS) return [];
      this.#remindedAt.set(id, performance.now());
      const cause = list ? `its revocation list lapsed at ${timeOf(list.lapsesAt)}` : "it has no revocation list";
      const message = `The key ${id} of "${name}" lets nobody in, since ${cause}. Give setRevocations a current one`;
      return [new AbkeError("EXPIRED", message)];
    });
  }
}

function isSigned(list: RevocationList, key: IssuerPublicKey): Promise<boolean> {
  return verifyList(list, key).then(
    () => true,
    (error: AbkeError) => (error.code === "INTEGRITY" ? false : Promise.reject(error)),
  );
}

/** At a server's start, a list that fits no key while a key lacks one is a mix-up, and not a rotation to come. */
export function refuseMixUp(lists: readonly RevocationList[], keys: readonly IssuerPublicKey[]): void {
  const stray = lists.find(({ keyId }) => keys.every(({ id }) => id !== keyId));
  const lacking = keys.find(({ id, revocable }) => revocable && lists.every(({ keyId }) => keyId !== id));
  if (!stray || !lacking) return;
  const message = `A revocation list is for the key ${stray.keyId}, but "${lacking.name}" needs one for ${lacking.id}`;
  throw new AbkeError("WRONG_AUTHORITY", message);
}
