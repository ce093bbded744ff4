/** The town hall's keys, and what it publishes. The keys are new at each start, and are never written down. */

import { Issuer, type IssuerPublicKey, MemoryLedger, type RevocationList, type Schema } from "abke";
import { CARDS, type Card, SCHEMAS } from "../town-hall/people.js";

/** A list lapses after a day, and the sites then take no ID card. */
const RENEW_LIST_MS = 3_600_000;

/** All that a site has of the town hall. A real site would fetch the keys once, and the list every few minutes. */
export interface Published {
  publicKeys: Record<Card, IssuerPublicKey>;
  list: RevocationList;
  subscribe(listener: (list: RevocationList) => Promise<void>): void;
}

export interface Issuers extends Published {
  keys: Record<Card, Issuer>;
  /** Resolves when the sites have the new list. */
  revoke(ids: readonly number[]): Promise<void>;
  close(): void;
}

export async function createIssuers(): Promise<Issuers> {
  const ledger = new MemoryLedger();
  const made = await Promise.all(
    CARDS.map((name) => {
      const isIdCard = name === "gov";
      return Issuer.create<Schema>({ name, schema: SCHEMAS[name], ledger, pseudonyms: isIdCard, revocable: isIdCard });
    }),
  );
  const byCard = <Value>(pick: (issuer: Issuer) => Value): Record<Card, Value> =>
    Object.fromEntries(made.map((issuer) => [issuer.publicKey.name, pick(issuer)])) as Record<Card, Value>;
  const keys = byCard((issuer) => issuer);
  const revoked: number[] = [];
  const listeners: Parameters<Published["subscribe"]>[0][] = [];
  let publishing: Promise<unknown> = Promise.resolve();

  async function publish(): Promise<void> {
    issuers.list = await keys.gov.revocationList(revoked);
    await Promise.all(listeners.map((listener) => listener(issuers.list)));
  }

  const issuers: Issuers = {
    keys,
    publicKeys: byCard(({ publicKey }) => publicKey),
    list: await keys.gov.revocationList([]),
    subscribe: (listener) => listeners.push(listener),
    async revoke(ids) {
      revoked.push(...ids);
      // One at a time, since a server refuses a list that is older than its own.
      publishing = publishing.then(publish, publish);
      await publishing;
    },
    close: () => clearInterval(renewing),
  };
  const renewing = setInterval(() => issuers.revoke([]).catch(console.error), RENEW_LIST_MS).unref();
  return issuers;
}
