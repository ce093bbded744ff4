/** What lets an issuer sign only once. */

import { type Bytes, toHex } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { refuseOptions } from "../engine/options.js";

/**
 * A set that only grows, shared by every process that holds an issuer's key. With pseudonyms, all keys of one name
 * must share it for good: a fresh ledger would let everyone enrol a second secret.
 *
 * @example
 * const ledger = {
 *   claim: async (id) => (await db.query("INSERT INTO claims VALUES ($1) ON CONFLICT DO NOTHING", [id])).rowCount === 1,
 * };
 */
export interface Ledger {
  /** Records `id`, which is 64 hex digits, atomically and durably. True only the first time. */
  claim(id: string): Promise<boolean>;
  /**
   * Stores `value` under `id` if that is free, atomically and durably, and resolves to the first value stored there.
   * Both are 64 hex digits. Only an issuer with pseudonyms needs it.
   */
  bind?(id: string, value: string): Promise<string>;
}

/**
 * A ledger for tests and demos. It forgets on exit, and an issuer that forgets may sign one link twice.
 *
 * @example
 * const issuer = await Issuer.create({ name: "gov", schema, ledger: new MemoryLedger() });
 */
export class MemoryLedger implements Ledger {
  readonly #claimed = new Set<string>();
  readonly #bound = new Map<string, string>();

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

  /**
   * Stores `value` under `id` if that is free, and gives the first value stored there.
   *
   * @throws `INVALID_ARGUMENT` if either is not a string
   */
  async bind(id: string, value: string): Promise<string> {
    refuseOptions(arguments[2], "bind");
    checkBinding(id, value);
    const first = this.#bound.get(id) ?? value;
    this.#bound.set(id, first);
    return first;
  }
}

export function checkBinding(id: unknown, value: unknown): void {
  if (typeof id !== "string" || typeof value !== "string") throw invalidArgument("A ledger binds a string to a string");
}

/** Checks a caller's `ledger` option, for an issuer with or without pseudonyms. */
export function ledgerOption(ledger: Ledger | undefined, { pseudonyms }: { pseudonyms: boolean }): Ledger | undefined {
  if (ledger === undefined) return undefined;
  if (typeof ledger?.claim !== "function") throw invalidArgument("ledger must be an object with a claim(id) method");
  if (pseudonyms && typeof ledger.bind !== "function") {
    throw invalidArgument("An issuer with pseudonyms needs a ledger that has a bind(id, value) method too");
  }
  return ledger;
}

export function needLedger(ledger: Ledger | undefined): Ledger {
  if (ledger) return ledger;
  throw invalidArgument("This issuance needs a ledger. Pass { ledger } to Issuer.create or Issuer.from");
}

async function ask(question: () => Promise<unknown> | undefined): Promise<unknown> {
  try {
    return await question();
  } catch (cause) {
    if (cause instanceof AbkeError) throw cause;
    throw new AbkeError("CONNECTION", "The ledger failed, so nothing was issued. See this error's cause", { cause });
  }
}

/** Only `true` is a yes, so that a query's result object cannot pass for one. */
export async function claimIn(ledger: Ledger | undefined, id: Bytes): Promise<boolean> {
  const answer = await ask(() => needLedger(ledger).claim(toHex(id)));
  if (typeof answer === "boolean") return answer;
  throw invalidArgument("ledger.claim must resolve to true or false");
}

/** Whether `id` is bound to `value`, now or from before. */
export async function bindIn(ledger: Ledger | undefined, id: Bytes, value: Bytes): Promise<boolean> {
  const answer = await ask(() => needLedger(ledger).bind?.(toHex(id), toHex(value)));
  if (typeof answer === "string" && /^[0-9a-f]{64}$/.test(answer)) return answer === toHex(value);
  throw invalidArgument("ledger.bind must resolve to the first value that was stored under the id");
}
