/** The credentials that an issuer has withdrawn. */

import { toHex } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { ISSUER, type RevocationListData } from "../engine/operations/credentials.js";
import { refuseOptions } from "../engine/options.js";
import { bytesOf, Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import { callOn, madeByEngine } from "./suite.js";

const MAX_IDS = 250_000;
const ID_RANGE = 2 ** 24;

/** A server takes no list that is dated further ahead of its clock. */
export const MAX_LIST_LEAD_MS = 600_000;

/**
 * Every revoked id of one issuer key, signed. It is public. Reading one checks its form, and a server checks its
 * signature, since that takes the issuer's key.
 *
 * @example
 * const list = await RevocationList.from(await readFile("gov.revoked"));
 * await server.setRevocations([list]);
 */
export class RevocationList extends Stored {
  /** The `id` of the issuer key that it is for. */
  readonly keyId: string;
  /** When it was made, in ms since 1970. Of two lists for one key, the later counts. */
  readonly madeAt: number;
  /** When it stops counting, in ms since 1970. A server then takes no credential of that key until it has a newer one. */
  readonly lapsesAt: number;
  /** The revoked ids, ascending. */
  readonly ids: readonly number[];

  /** Not for callers: use `RevocationList.from` or `issuer.revocationList`. */
  constructor(data: RevocationListData) {
    super(madeByEngine(data, "RevocationList.from or issuer.revocationList"));
    this.keyId = toHex(data.keyId);
    this.madeAt = data.madeAt;
    this.lapsesAt = data.lapsesAt;
    this.ids = Object.freeze(data.ids);
    // A server goes by these properties, which must stay those of the signed bytes.
    Object.freeze(this);
  }

  /**
   * Reads what `toBytes` or `toText` gave.
   *
   * @example
   * const list = await RevocationList.from(await (await fetch("https://gov.example/revoked")).text());
   * @throws `MALFORMED`, also for ids out of order; `LIMIT_EXCEEDED`; `UNSUPPORTED_VERSION`; `INVALID_ARGUMENT`
   */
  static async from(form: StoredForm): Promise<RevocationList> {
    refuseOptions(arguments[1], "RevocationList.from");
    const { bytes } = unpackStored(form, "RevocationList");
    return new RevocationList(await callOn(bytes, ISSUER.readList, { list: bytes }));
  }
}

/** Refuses, with `INTEGRITY`, a list that this key did not sign. */
export function verifyList(list: RevocationList, key: Stored): Promise<void> {
  return callOn(bytesOf(key), ISSUER.verifyList, { list: bytesOf(list), key: bytesOf(key) });
}

/** A copy of a caller's `revocations`. */
export function listsOption(lists: unknown): RevocationList[] {
  if (Array.isArray(lists) && Array.from(lists).every((list) => list instanceof RevocationList)) return [...lists];
  throw invalidArgument(
    "revocations must be a list of RevocationList objects. Load stored ones with RevocationList.from",
  );
}

/** A caller's ids, ascending and each once. */
export function revokedIds(ids: Iterable<number>): number[] {
  if (typeof ids !== "object" || typeof ids?.[Symbol.iterator] !== "function") {
    throw invalidArgument("revocationList takes a list of revocation ids, which may be empty");
  }
  const distinct = new Set<number>();
  for (const id of ids) {
    if (!Number.isInteger(id) || id < 0 || id >= ID_RANGE) {
      throw invalidArgument(`Each revocation id must be a whole number from 0 to ${ID_RANGE - 1}`);
    }
    if (distinct.add(id).size > MAX_IDS) {
      const advice = "Leave out those of expired credentials, or withdraw the key";
      throw new AbkeError("LIMIT_EXCEEDED", `Too many ids in a revocation list: the limit is ${MAX_IDS}. ${advice}`);
    }
  }
  return Array.from(Uint32Array.from(distinct).sort());
}

/** When this process last dated a list, by key id. */
const lastMade = /* @__PURE__ */ new Map<string, number>();

/**
 * A time later than that of the key's last list, since a server refuses a second one of the same millisecond. A last
 * list that is too far ahead for any server to have taken it was dated by a wrong clock, and is not followed.
 */
export function nextListTime(keyId: string): number {
  const [now, last] = [Date.now(), lastMade.get(keyId) ?? 0];
  const madeAt = last >= now && last - now < MAX_LIST_LEAD_MS ? last + 1 : now;
  lastMade.set(keyId, madeAt);
  return madeAt;
}
