/** Whether a site keeps asking different questions. */

import { DAY_MS } from "../../engine/clock.js";
import type { PolicyTree } from "../../index.js";

const RECENT_DAYS = 30;

export interface Asked {
  at: number;
  policy: string;
  /** Equal for two questions that differ only by when they were asked. */
  gist: string;
}

/** The tree with each date and time as its distance from `now`, as a server's `today - 18 years` would give it. */
export function gistOf(tree: PolicyTree, now: Date): string {
  return JSON.stringify(tree, (_, node) => {
    if (node?.type !== "date" && node?.type !== "time") return node;
    const then = new Date(node.value);
    if (node.type === "time") return `${Math.round((then.getTime() - now.getTime()) / 60_000)} minutes`;
    const months = 12 * (then.getUTCFullYear() - now.getUTCFullYear()) + then.getUTCMonth() - now.getUTCMonth();
    if (then.getUTCDate() === now.getUTCDate()) return `${months} months`;
    return `${then.getTime() / DAY_MS - Math.floor(now.getTime() / DAY_MS)} days`;
  });
}

/** The site's other recent questions, each once. One that was declined counts, since a refusal is an answer too. */
export function otherQuestions<Earlier extends Asked>(earlier: readonly Earlier[], asked: Asked): Earlier[] {
  const others: Earlier[] = [];
  for (const each of earlier.filter(({ at }) => asked.at - at < RECENT_DAYS * DAY_MS)) {
    const isNew = [asked, ...others].every(({ policy, gist }) => policy !== each.policy && gist !== each.gist);
    if (isNew) others.push(each);
  }
  return others;
}
