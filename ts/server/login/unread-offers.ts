/** Bounds the offers that wait in this process for clients to read them. Lists make one large, and a hello is free. */

export interface Reader {
  /** Whether some of what was sent is still in this process. */
  readonly isBehind: boolean;
  /** Ends the connection at once, which frees that. */
  dropForUnreadOffer(): void;
}

export class UnreadOffers {
  /** The length of each offer, oldest first. */
  readonly #lengths = new Map<Reader, number>();
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** The oldest make room, since refusing the newest would let a few deaf clients lock everyone out. */
  add(reader: Reader, length: number): void {
    const isFull = (): boolean => this.#bytes + length > this.#maxBytes;
    if (isFull()) for (const other of this.#lengths.keys()) if (!other.isBehind) this.delete(other);
    for (const oldest of this.#lengths.keys()) {
      if (!isFull()) break;
      this.delete(oldest);
      oldest.dropForUnreadOffer();
    }
    this.#lengths.set(reader, length);
    this.#bytes += length;
  }

  delete(reader: Reader): void {
    this.#bytes -= this.#lengths.get(reader) ?? 0;
    this.#lengths.delete(reader);
  }
}
