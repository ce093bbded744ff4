/** What each site asked, and whether it was told. */

import type { LoginRequest } from "../../index.js";
import { type Asked, gistOf } from "./questions.js";
import { change, idOf, namesUnder, read } from "./records.js";

const KEPT_FOR_A_SITE = 100;

export interface Visit extends Asked {
  origin: string;
  summary: string;
  issuers: string[];
  /** The topic of the pseudonym, if one was asked for. */
  topic?: string | undefined;
  told: boolean;
}

function prefixOf(origin?: string): string {
  return origin === undefined ? "visit/" : `visit/${origin} `;
}

/** Newest first. */
export async function readVisits(origin?: string): Promise<Visit[]> {
  return [...(await read<Visit>(prefixOf(origin))).found.values()].sort((a, b) => b.at - a.at);
}

export async function visitOf(origin: string, request: LoginRequest): Promise<Omit<Visit, "told">> {
  const { policy, summary, issuers, tree, pseudonym } = request;
  const now = new Date();
  return {
    origin,
    at: now.getTime(),
    policy,
    summary,
    gist: await idOf(gistOf(tree, now)),
    issuers,
    topic: pseudonym?.topic,
  };
}

export async function record(visit: Visit): Promise<void> {
  const prefix = prefixOf(visit.origin);
  const oldest = (await namesUnder(prefix)).slice(0, 1 - KEPT_FOR_A_SITE);
  await change([[`${prefix}${new Date(visit.at).toISOString()} ${crypto.randomUUID()}`, visit]], oldest);
}

export async function clearHistory(): Promise<void> {
  await change([], await namesUnder(prefixOf()));
}
