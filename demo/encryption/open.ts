/** Decrypts, here or through the demo server's proxy, and times this page's share of the work. */

import { decrypt, type OutsourcedKey, type SecretKey } from "abke/abe";

export interface Opened {
  bytes: Uint8Array<ArrayBuffer>;
  /** The time that it takes with no proxy. */
  aloneMs: number;
  /** With the proxy: the time in this page, and the time spent waiting for the proxy. */
  proxied?: { ownMs: number; waitMs: number };
}

const PROXY = "/proxy";

const halvesOf = new WeakMap<SecretKey, OutsourcedKey>();

async function timed<Result>(work: () => Promise<Result>): Promise<{ result: Result; ms: number }> {
  const start = performance.now();
  return { result: await work(), ms: performance.now() - start };
}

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
  const { result, ms } = await timed(() => decrypt(key, sealed));
  return { bytes: result, aloneMs: ms };
}

/** Opens the file both ways, so that the times can be compared. Splitting the key is done once, and not timed. */
export async function openBothWays(key: SecretKey, sealed: Uint8Array): Promise<Opened> {
  const { aloneMs } = await openAlone(key, sealed);
  const halves = halvesOf.get(key) ?? (await key.outsource());
  halvesOf.set(key, halves);

  const start = performance.now();
  const { result, ms } = await timed(() => decrypt(halves, sealed, { proxy: PROXY }));
  const waitMs = await timeAtProxy(start, start + ms);
  return { bytes: result, aloneMs, proxied: { ownMs: Math.max(0, ms - waitMs), waitMs } };
}
