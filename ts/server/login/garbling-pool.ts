/** Decides what one runner garbles ahead. The garblings themselves never leave its WebAssembly. */

import { garbleAhead, type Terms } from "../../login/server-handshake.js";
import type { PoolRunner } from "../worker-pool.js";

/** How many policies are remembered. */
const MAX_POLICIES = 16;

/** A garbling costs the same whenever it is made, so only one that is never used is waste. */
export class GarblingPool {
  readonly #runner: PoolRunner;
  readonly #size: number;
  /** By the policy as offered, the most recent last. `owed` is undefined until the policy comes a second time. */
  readonly #policies = new Map<string, { terms: Terms; owed?: number }>();
  #filling = false;

  constructor(runner: PoolRunner, size: number) {
    this.#runner = runner;
    this.#size = size;
  }

  /** Notes a login that succeeded, so that no stranger can order work. */
  used(terms: Terms, offered: string): void {
    // Such a policy is another circuit each second.
    if (/\bnow\b/i.test(terms.policy)) return;
    const seen = this.#policies.get(offered);
    this.#policies.delete(offered);
    this.#policies.set(offered, { terms, owed: seen && Math.min(this.#size, (seen.owed ?? this.#size) + 1) });
    const [oldest] = this.#policies.keys();
    if (this.#policies.size > MAX_POLICIES) this.#policies.delete(oldest as string);
  }

  /** Garbles one circuit at a time while `idle` holds, so that a login waits for one at most. */
  async fill(idle: () => boolean, onGarbled: () => void): Promise<void> {
    if (this.#filling) return;
    this.#filling = true;
    for (const policy of this.#policies.values()) {
      while (policy.owed && !this.#runner.calls && idle()) {
        // Only speed is lost by a failure here. The next login meets it too, and reports it.
        const added = await garbleAhead(this.#runner, policy.terms, this.#size).catch(() => false);
        policy.owed = added ? policy.owed - 1 : 0;
        if (added) onGarbled();
      }
    }
    this.#filling = false;
  }
}
