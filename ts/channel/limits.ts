import { checkOptions, integerOption } from "../engine/options.js";
import { MIN_HEARTBEAT_MS } from "./heartbeat.js";

/**
 * The bounds on a session, on either side. Times are in milliseconds.
 *
 * @example
 * await connect(url, { credentials, approve, limits: { messageBytes: 4096 } });
 */
export interface ChannelLimits {
  /** The largest message that this side sends or accepts. Default: 16 MiB. */
  messageBytes: number;
  /** A `send` that finds more than this waiting for the other side ends the session. Default: 64 MiB. */
  unsentBytes: number;
  /** The time between pings. A peer that is silent for two of these is dropped. Default: 25,000. */
  heartbeat: number;
  /** How long `close` waits for a peer that takes nothing more. Default: 30,000. */
  closeTimeout: number;
}

export const CHANNEL_LIMITS: ChannelLimits = {
  messageBytes: 16 * 1024 * 1024,
  unsentBytes: 64 * 1024 * 1024,
  heartbeat: 25_000,
  closeTimeout: 30_000,
};

/** Checks a caller's `limits`, and fills in the defaults. */
export function limitsOption<Limits extends ChannelLimits>(
  given: Partial<Limits> | undefined,
  defaults: Limits,
): Limits {
  const names = Object.keys(defaults) as (keyof Limits & string)[];
  const limits = checkOptions<Partial<Limits>>(given, "limits", names);
  const minima: Record<string, number> = { heartbeat: MIN_HEARTBEAT_MS, garblings: 0, drainTimeout: 0 };
  const checked = names.map((name) => {
    const min = minima[name] ?? 1;
    return [name, integerOption(limits[name] ?? defaults[name], `limits.${name}`, min)];
  });
  return Object.fromEntries(checked);
}
