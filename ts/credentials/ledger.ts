/** What lets an issuer sign only once. */

import { AbkeError, invalidArgument } from "../engine/errors.js";
import { refuseOptions } from "../engine/options.js";

/**
 * A set that only grows, shared by every process that holds an issuer's key.
 *
 * @example
 * const ledger = {
 *   claim: async (id) => (await db.query("INSERT INTO claims VALUES ($1) ON CONFLICT DO NOTHING", [id])).rowCount === 1,
 * };
 */
export interface Ledger {
  /** Records `id`, which is 64 hex digits, atomically and durably. True only the first time. */
  claim(id: string): Promise<boolean>;
}

/**
 * A ledger for tests and demos. It forgets on exit, and an issuer that forgets may sign one link twice.
 *
 * @example
 * const issuer = await Issuer.create({ name: "gov", schema, ledger: new MemoryLedger() });
 */
export class MemoryLedger implements Ledger {
  readonly #claimed = new Set<string>();

  /** @throws `INVALID_ARGUMENT` for any option */
  constructor() {
    refuseOptions(arguments[0], "MemoryLedger");
  }

  /**
   * True only the first time.
   *
   * @throws `INVALID_ARGUMENT` if `id` is not a string
   */
  async claim(id: string): Promise<boolean> {
    refuseOptions(arguments[1], "claim");
    if (typeof id !== "string") throw invalidArgument("A ledger's id must be a string");
    if (this.#claimed.has(id)) return false;
    this.#claimed.add(id);
    return true;
  }
}

export function ledgerOption(ledger: Ledger | undefined): Ledger | undefined {
  if (ledger === undefined || typeof ledger?.claim === "function") return ledger;
  throw invalidArgument("ledger must be an object with a claim(id) method");
}

/** Only `true` is a yes, so that a query's result object cannot pass for one. */
export async function claimIn(ledger: Ledger, id: string): Promise<boolean> {
  let answer: unknown;
  try {
    answer = await ledger.claim(id);
  } catch (cause) {
    if (cause instanceof AbkeError) throw cause;
    throw new AbkeError("CONNECTION", "The ledger failed, so nothing was issued. See this error's cause", { cause });
  }
  if (typeof answer === "boolean") return answer;
  throw invalidArgument("ledger.claim must resolve to true or false");
}

const MAX_OPEN_OFFERS = 100_000;

/** The unanswered offers of this process's issuers that have no ledger, oldest first, with their deadlines. */
const openOffers = /* @__PURE__ */ new Map<string, number>();

/** When the table is full, the oldest offer lapses. */
export function rememberOffer(id: string, deadline: number, now: number): void {
  for (const [oldest, itsDeadline] of openOffers) {
    if (itsDeadline >= now && openOffers.size < MAX_OPEN_OFFERS) break;
    openOffers.delete(oldest);
  }
  openOffers.set(id, deadline);
}

/** True only once, and only for an offer that this process made. */
export function takeOffer(id: string): boolean {
  return openOffers.delete(id);
}
