/** Decides what one runner garbles ahead. The garblings themselves never leave its WebAssembly. */

import { LRUCache } from "lru-cache";
import { garbleAhead, type Terms } from "../../login/server-handshake.js";
import type { PoolRunner } from "../worker-pool.js";
import type { Learned } from "./server-session.js";

/** How many policies are remembered. */
const MAX_POLICIES = 16;

/** A garbling costs the same whenever it is made, so only one that is never used is waste. */
export class GarblingPool {
  readonly #runner: PoolRunner;
  readonly #size: number;
  /** By the policy as offered and the keys shown. `owed` counts the garblings to make, and is undefined until the policy comes a second time. */
  readonly #policies = new LRUCache<string, { terms: Terms; owed?: number }>({ max: MAX_POLICIES });
  #filling = false;

  constructor(runner: PoolRunner, size: number) {
    this.#runner = runner;
    this.#size = size;
  }

  /** Notes a login that succeeded, so that no stranger can order work. */
  used(terms: Terms, { policy, issuers: shown }: Pick<Learned, "policy" | "issuers">): void {
    // A policy that reads `now` is another circuit each second, so its garblings would never be used.
    if (/\bnow\b/i.test(terms.policy)) return;
    // Each revocable key has a circuit of its own, so the garbling is for the keys that were shown.
    const issuers = terms.issuers.filter((key) =>
      shown.every(({ name, keyId }) => name !== key.name || keyId === key.id),
    );
    const circuit = JSON.stringify([policy, issuers.filter((key) => key.revocable).map((key) => key.id)]);
    const seen = this.#policies.get(circuit);
    this.#policies.set(circuit, {
      terms: { ...terms, issuers },
      owed: seen && Math.min(this.#size, (seen.owed ?? this.#size) + 1),
    });
  }

  /** Garbles one circuit at a time while `idle` holds, so that a login waits for one at most. */
  async fill(idle: () => boolean, onGarbled: () => void): Promise<void> {
    if (this.#filling) return;
    this.#filling = true;
    for (const policy of [...this.#policies.values()]) {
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
