/** Where tickets wait between the login and the HTTP request. */

import { LRUCache } from "lru-cache";
import { invalidArgument } from "../../engine/errors.js";

/** A flood of logins that are never redeemed pushes out the oldest tickets, and takes no more memory than this. */
const MAX_STORED_CHARACTERS = 32 * 1024 * 1024;

/**
 * Tickets that several processes share. An id is 64 hex digits, from which no ticket can be worked out.
 *
 * @example
 * const store: TicketStore = {
 *   set: (id, value, lifetime) => redis.set(`ticket:${id}`, value, { PX: lifetime }),
 *   take: (id) => redis.getDel(`ticket:${id}`),
 * };
 */
export interface TicketStore {
  /** Keeps a string, which may be dropped after `lifetime` milliseconds. */
  set(id: string, value: string, lifetime: number): unknown;
  /** Gives the string and deletes it **in one step**, so that of two callers only one gets it. */
  take(id: string): string | null | undefined | Promise<string | null | undefined>;
}

function memoryStore(): TicketStore {
  const waiting = new LRUCache<string, string>({
    maxSize: MAX_STORED_CHARACTERS,
    sizeCalculation: (value, id) => value.length + id.length,
    ttlAutopurge: true,
  });
  return {
    set: (id, value, ttl) => waiting.set(id, value, { ttl }),
    take(id) {
      const value = waiting.get(id);
      waiting.delete(id);
      return value;
    },
  };
}

export function storeOption(store: TicketStore | undefined): TicketStore {
  if (store === undefined) return memoryStore();
  if (typeof store?.set === "function" && typeof store.take === "function") return store;
  throw invalidArgument("store must have the methods set(id, value, lifetime) and take(id)");
}
