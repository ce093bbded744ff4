import { MIN_HEARTBEAT_MS } from "./ping-counter.js";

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

export const CHANNEL_MINIMA: Partial<ChannelLimits> = { heartbeat: MIN_HEARTBEAT_MS };
