/** Which of the wallet's credentials would serve a login. Nothing here runs before the visitor has approved. */

import { AbkeError, type Credential, type LoginRequest } from "../../index.js";
import { hidesExactText } from "./exposure.js";
import type { Handshake } from "./handshake.js";
import { type HeldCredential, loadCredential, readCredentials } from "./holdings.js";

/** Bounds the ways to take one credential from each of several issuers. */
const MAX_SETS = 256;

/** One credential from each issuer that the login needs. */
export type Candidate = { held: HeldCredential; credential: Credential }[];

function setsOf(held: readonly HeldCredential[], issuers: readonly string[]): HeldCredential[][] {
  const longestLastingFirst = held.toSorted((a, b) => b.expires.localeCompare(a.expires) || b.addedAt - a.addedAt);
  let sets: HeldCredential[][] = [[]];
  for (const [place, issuer] of issuers.entries()) {
    const named = longestLastingFirst.filter((each) => each.issuer === issuer);
    sets = sets.flatMap((set) => named.map((each) => [...set, each])).slice(0, place ? MAX_SETS : undefined);
  }
  return sets;
}

/**
 * Those that would serve, or else the most telling reason why none does. Credentials from one origin with one holder
 * secret look the same to a site, so only the longest-lasting of them is given.
 */
export async function candidatesFor(request: LoginRequest, handshake: Handshake): Promise<Candidate[]> {
  const loaded = new Map<HeldCredential, Credential>();
  async function load(held: HeldCredential): Promise<Candidate[number]> {
    const credential = loaded.get(held) ?? (await loadCredential(held));
    loaded.set(held, credential);
    return { held, credential };
  }

  const serving = new Map<string, Candidate>();
  const obstacles: unknown[] = [];
  for (const set of setsOf([...(await readCredentials()).found.values()], request.issuers)) {
    const identity = JSON.stringify(set.map(({ origin, holder }) => [origin, holder]));
    if (serving.has(identity)) continue;
    try {
      const candidate = await Promise.all(set.map(load));
      const credentials = candidate.map(({ credential }) => credential);
      const obstacle = await handshake.obstacle(credentials);
      if (obstacle) throw obstacle;
      if (credentials.some((credential) => hidesExactText(request.tree, credential))) {
        throw new AbkeError("PEER_MISBEHAVED", "The policy tests a text field against a value that has no quotes");
      }
      serving.set(identity, candidate);
    } catch (obstacle) {
      obstacles.push(obstacle);
    }
  }
  if (serving.size) return [...serving.values()];
  const noneFits = new AbkeError("WRONG_AUTHORITY", "The wallet has no credential under a key that the server accepts");
  throw obstacles.find((obstacle) => Object(obstacle).code !== noneFits.code) ?? noneFits;
}
