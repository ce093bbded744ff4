/** Who could open a file, worked out from what it says of itself. */

import { type Explanation, Policy, type RecipientInfo } from "abke/abe";
import { ANALYST, type Holder, Organisation } from "./clinic.js";

/** One recipient of a file, which may be still to be written. */
export type Lock = Pick<RecipientInfo, "authority" | "policy" | "scheme">;

/** A key meets the policy of its own authority or not, or the file has no such recipient. */
export type Forecast = Explanation | "not for them";

/** The holder's organisation, under the scheme that the file uses for it, and its lock if the file has one. */
export async function lockFor(holder: Holder, locks: readonly Lock[]): Promise<{ owner: Organisation; lock?: Lock }> {
  for (const lock of locks) {
    const owner = await (holder === ANALYST ? Organisation.lab() : Organisation.clinic(lock.scheme));
    if (owner.authority.id === lock.authority) return { owner, lock };
  }
  return { owner: await (holder === ANALYST ? Organisation.lab() : Organisation.clinic("ac17-lu")) };
}

export async function forecast(holders: readonly Holder[], locks: readonly Lock[]): Promise<Forecast[]> {
  const forecasts: Forecast[] = [];
  for (const holder of holders) {
    const { owner, lock } = await lockFor(holder, locks);
    const policy = lock && (await Policy.parse(lock.policy, owner.authority.schema));
    forecasts.push(policy ? await policy.explain(holder.values) : "not for them");
  }
  return forecasts;
}

export function couldOpen(forecast: Forecast | undefined): boolean {
  return typeof forecast === "object" && forecast.satisfied;
}
