import { AbkeError } from "../engine/errors.js";
import { PingCounter } from "./ping-counter.js";
import { RECORD } from "./records.js";
import { misbehaved } from "./socket.js";

const SILENT_BEATS = 2;

/**
 * Finds a dead peer. It counts beats and not time, and answers a ping as it arrives, so timers that are throttled
 * or suspended, on either side, only make it more patient.
 */
export class Heartbeat {
  readonly #send: (type: number) => void;
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #pings = new PingCounter();
  #beatsSinceHeard = 0;
  #awaitingPong = false;

  constructor(intervalMs: number, send: (type: number) => void, fail: (error: AbkeError) => void) {
    this.#send = send;
    this.#timer = setInterval(() => {
      if (++this.#beatsSinceHeard > SILENT_BEATS) {
        fail(new AbkeError("TIMEOUT", `The other side has been silent for ${SILENT_BEATS * intervalMs} ms`));
      } else if (!this.#awaitingPong) {
        this.#awaitingPong = true;
        send(RECORD.ping);
      }
    }, intervalMs);
  }

  /** Any record shows that the peer is alive. */
  heard(): void {
    this.#beatsSinceHeard = 0;
  }

  ping(): void {
    if (this.#pings.floods()) throw misbehaved("it floods the connection with pings");
    this.#send(RECORD.pong);
  }

  pong(): void {
    if (!this.#awaitingPong) throw misbehaved("it answered a ping that was not sent");
    this.#awaitingPong = false;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
