/** Decrypts, here or through the demo server's proxy, and times this page's share of the work. */

import { AbkeError, decrypt, type OutsourcedKey, type SecretKey } from "abke/abe";

export interface Opened {
  bytes: Uint8Array<ArrayBuffer>;
  /** This page's own time. */
  ms: number;
  /** With the proxy: the time spent waiting for it. */
  waitMs?: number;
  /** With the proxy: the time that this page took without it. */
  aloneMs?: number;
  /** Why the proxy was of no use, if it was asked. */
  proxyFailure?: AbkeError;
}

const PROXY = "/proxy";
const RUNS = 3;

export const PROXY_PATIENCE_MS = 8000;

const halvesOf = new WeakMap<SecretKey, OutsourcedKey>();

/** The browser's own measure of the requests to the proxy. It files an entry just after the answer is read. */
async function timeAtProxy(since: number, until: number): Promise<number> {
  await new Promise((resolve) => setTimeout(resolve, 20));
  const requests = performance.getEntriesByType("resource");
  performance.clearResourceTimings();
  return requests
    .filter(({ name, startTime }) => startTime >= since && new URL(name).pathname.startsWith(PROXY))
    .reduce((sum, { startTime, duration }) => sum + Math.min(duration, until - startTime), 0);
}

export async function openAlone(key: SecretKey, sealed: Uint8Array): Promise<Opened> {
  const start = performance.now();
  return { bytes: await decrypt(key, sealed), ms: performance.now() - start };
}

async function openThroughProxy(halves: OutsourcedKey, sealed: Uint8Array): Promise<Opened> {
  const start = performance.now();
  const bytes = await decrypt(halves, sealed, { proxy: PROXY, timeout: PROXY_PATIENCE_MS });
  const end = performance.now();
  const waitMs = await timeAtProxy(start, end);
  return { bytes, ms: Math.max(0, end - start - waitMs), waitMs };
}

/** The first run pays for warming up, and for uploading the transform key. */
async function fastest(open: () => Promise<Opened>): Promise<Opened> {
  let best = await open();
  for (let run = 1; run < RUNS; run++) {
    const next = await open();
    if (next.ms < best.ms) best = next;
  }
  return best;
}

/** Opens the file both ways, so that the times can be compared. Splitting the key is done once, and not timed. */
export async function openBothWays(key: SecretKey, sealed: Uint8Array, onAsking: () => void): Promise<Opened> {
  const alone = await fastest(() => openAlone(key, sealed));
  const halves = halvesOf.get(key) ?? (await key.outsource());
  halvesOf.set(key, halves);
  onAsking();
  try {
    return { ...(await fastest(() => openThroughProxy(halves, sealed))), aloneMs: alone.ms };
  } catch (error) {
    if (error instanceof AbkeError) return { ...alone, proxyFailure: error };
    throw error;
  }
}
