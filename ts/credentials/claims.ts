/** What an issuer records before anything that it has signed may leave. */

import { type Bytes, toHex } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import type { Claims } from "../engine/operations/credentials.js";
import { bindIn, claimIn, type Ledger, needLedger } from "./ledger.js";

const MAX_OPEN_OFFERS = 100_000;
const MAX_INTERRUPTED = 10_000;
/** With half of a key's ids taken, this many misses in a row happen once in a million times. */
const ID_ATTEMPTS = 20;

/** The unanswered offers of this process's issuers that have no ledger, oldest first, with their deadlines. */
const openOffers = /* @__PURE__ */ new Map<string, number>();

/** The requests that had won their offer when the ledger failed, oldest first. Each may go on from there, once. */
const interrupted = /* @__PURE__ */ new Set<string>();

/** When the table is full, the oldest offer lapses. */
export function rememberOffer(id: string, deadline: number, now: number): void {
  for (const [oldest, itsDeadline] of openOffers) {
    if (itsDeadline >= now && openOffers.size < MAX_OPEN_OFFERS) break;
    openOffers.delete(oldest);
  }
  openOffers.set(id, deadline);
}

function rememberInterrupted(request: string): void {
  for (const oldest of interrupted) {
    if (interrupted.size < MAX_INTERRUPTED) break;
    interrupted.delete(oldest);
  }
  interrupted.add(request);
}

function spentLink(): AbkeError {
  return invalidArgument("This key has already issued a credential with that link. Use a new epoch");
}

export async function claimLink(ledger: Ledger | undefined, link: Bytes | undefined): Promise<void> {
  if (link && !(await claimIn(ledger, link))) throw spentLink();
}

/** Calls `make`, which draws a revocation id if the key has them, until the id is one that is free. */
export async function withFreeId<Made extends { revocation?: Bytes }>(
  ledger: Ledger | undefined,
  make: () => Promise<Made>,
): Promise<Made> {
  for (let attempt = 0; attempt < ID_ATTEMPTS; attempt++) {
    const made = await make();
    if (!made.revocation || (await claimIn(ledger, made.revocation))) return made;
  }
  const message = "This key is running out of revocation ids. Rotate: make a new key with the same name and schema";
  throw new AbkeError("LIMIT_EXCEEDED", message);
}

/** Claims the offer, binds the holder's secret, binds the subject, and claims the link, in that order. */
export async function redeem(ledger: Ledger | undefined, claims: Claims): Promise<void> {
  if (claims.offerInLedger) needLedger(ledger);
  const request = toHex(claims.request);
  const isFirst = claims.offerInLedger
    ? interrupted.delete(request) || (await claimIn(ledger, claims.offer))
    : openOffers.delete(toHex(claims.offer));
  if (!isFirst) {
    throw invalidArgument("This offer is spent, or another process made it with no ledger. Ask for a new offer");
  }
  const conflict = await findConflict(ledger, claims).catch((error: unknown) => {
    rememberInterrupted(request);
    throw error;
  });
  if (conflict) throw conflict;
}

/** Resolves to the ledger's objection, if it has one. It rejects only if the ledger fails. */
async function findConflict(ledger: Ledger | undefined, { binding, link }: Claims): Promise<AbkeError | undefined> {
  if (binding && !(await bindIn(ledger, binding.holder, binding.subject))) {
    return new AbkeError("INVALID_ARGUMENT", "This holder's secret is already enrolled under another subject", {
      conflict: "secret",
    });
  }
  if (binding && !(await bindIn(ledger, binding.subject, binding.holder))) {
    const message = "This subject is already enrolled with another holder's secret. Renew with that one";
    return new AbkeError("INVALID_ARGUMENT", message, { conflict: "subject" });
  }
  return link && !(await claimIn(ledger, link)) ? spentLink() : undefined;
}
