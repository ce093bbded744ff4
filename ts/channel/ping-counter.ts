/** The shortest interval between one side's pings. */
export const MIN_HEARTBEAT_MS = 20;
/** Twice what the shortest interval gives. */
const MAX_A_SECOND = 100;

/** Tells a heartbeat from a flood. Pings and pongs take no window, so nothing else bounds them. */
export class PingCounter {
  #secondStart = 0;
  #count = 0;

  /** Counts one more, and says whether this second has had too many. */
  floods(): boolean {
    const now = performance.now();
    if (now - this.#secondStart >= 1000) [this.#secondStart, this.#count] = [now, 0];
    return ++this.#count > MAX_A_SECOND;
  }
}
