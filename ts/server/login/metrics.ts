import type { ErrorCode } from "../../engine/errors.js";

/**
 * The server's time on one step of the handshake, the wait for a worker included.
 *
 * @example
 * const { totalMs, count } = server.metrics().timings.challenge;
 */
export interface Timing {
  count: number;
  totalMs: number;
  maxMs: number;
}

export type Step = "offer" | "challenge" | "open" | "accept";

/** Totals since the server started. */
export interface Counters {
  /** Upgrade requests, refused ones too. */
  requests: number;
  /** Logins that succeeded. */
  logins: number;
  /** Connections that failed, before or after their login, by code. Your callbacks' exceptions count as `INTERNAL`. */
  failures: Partial<Record<ErrorCode, number>>;
  /** Multi-pairings that checked clients' keys. Under load there are fewer than `timings.challenge.count`. */
  batches: number;
  /** Garblings made while idle. */
  garbledAhead: number;
  /** `accept` times the check of the last message. `open` counts only logins over version 1. */
  timings: Record<Step, Timing>;
}

/**
 * What `server.metrics()` gives. Nothing in it tells one visitor from another.
 *
 * @example
 * const { logins, failures, active } = server.metrics();
 */
export interface ServerMetrics extends Counters {
  /** The load at this moment. `connections` and `logins` are what the limits of those names bound. */
  active: { connections: number; logins: number; sessions: number; workers: number };
  /** Workers that have died. */
  workerDeaths: number;
}

export function newCounters(): Counters {
  const timing = (): Timing => ({ count: 0, totalMs: 0, maxMs: 0 });
  const timings = { offer: timing(), challenge: timing(), open: timing(), accept: timing() };
  return { requests: 0, logins: 0, failures: {}, batches: 0, garbledAhead: 0, timings };
}

export async function timed<Result>(timing: Timing, work: () => Promise<Result>): Promise<Result> {
  const start = performance.now();
  try {
    return await work();
  } finally {
    const ms = performance.now() - start;
    timing.count++;
    timing.totalMs += ms;
    timing.maxMs = Math.max(timing.maxMs, ms);
  }
}
