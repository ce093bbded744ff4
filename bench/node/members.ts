/** A measured login whose issuer has pseudonyms or a revocation list. */

import { randomInt } from "node:crypto";
import { type Credential, HolderSecret, Issuer, MemoryLedger } from "abke";
import type { LoginSpec } from "../login-spec.js";
import { termsOf } from "../logins.js";

export interface MemberSpec {
  pseudonym?: boolean;
  /** How many ids are on the list. */
  revoked?: number;
  /** Gives credentials whose ids are in the lowest eighth and the highest, by turns. */
  extremeIds?: boolean;
}

const IDS = 2 ** 24;
const EXTREME_CREDENTIALS = 8;

/** As `issueLogin`, and a way to make another list of random ids, which spares the credentials. */
export async function issueMembers({ workload, curve }: LoginSpec, { pseudonym, revoked, extremeIds }: MemberSpec) {
  const { schema, policy, holders } = termsOf(workload);
  const features = { pseudonyms: pseudonym, revocable: revoked !== undefined, ledger: new MemoryLedger() };
  const issuer = await Issuer.create({ name: "bench", schema: schema as never, curve, ...features });
  const holderSecret = pseudonym ? await HolderSecret.create() : undefined;

  const issued: Credential[] = [];
  while (issued.length < (extremeIds ? EXTREME_CREDENTIALS : 1)) {
    const credential = await issuer.issue(holders[0] as never, { holderSecret });
    const eighth = Math.floor((8 * (credential.revocationId ?? 0)) / IDS);
    if (!extremeIds || eighth === (issued.length % 2 ? 7 : 0)) issued.push(credential);
  }

  async function newLists() {
    if (revoked === undefined) return [];
    const [ids, spared] = [new Set<number>(), new Set(issued.map(({ revocationId }) => revocationId))];
    while (ids.size < revoked) {
      const id = randomInt(IDS);
      if (!spared.has(id)) ids.add(id);
    }
    return [await issuer.revocationList(ids)];
  }

  const revocations = await newLists();
  const cost = await issuer.publicKey.cost(policy, { pseudonym, revocations });
  return {
    options: { issuers: [issuer.publicKey], policy, pseudonym, revocations, onSession() {} },
    ticket: { credentials: issued.map((credential) => credential.toText()), cost },
    newLists,
  };
}
