/** A bounded queue between one producer and one consumer. Each waits for the other, until `signal` aborts. */
export class Queue<Item> {
  readonly #items: Item[] = [];
  readonly #capacity: number;
  readonly #signal: AbortSignal;
  #waiters: (() => void)[] = [];
  #closed = false;

  constructor(capacity: number, signal: AbortSignal) {
    this.#capacity = capacity;
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      this.#items.length = 0;
      this.#changed();
    });
  }

  get items(): readonly Item[] {
    return this.#items;
  }

  /** Adds an item at once, and resolves when there is room for the next. */
  async put(item: Item): Promise<void> {
    this.#signal.throwIfAborted();
    this.#items.push(item);
    this.#changed();
    while (this.#items.length >= this.#capacity) await this.#change();
  }

  close(): void {
    this.#closed = true;
    this.#changed();
  }

  /** The oldest item, or `undefined` once the queue is closed and empty. It keeps its place until `drop`. */
  async first(): Promise<Item | undefined> {
    this.#signal.throwIfAborted();
    while (!this.#items.length && !this.#closed) await this.#change();
    return this.#items[0];
  }

  drop(): void {
    this.#items.shift();
    this.#changed();
  }

  async #change(): Promise<void> {
    await new Promise<void>((resolve) => this.#waiters.push(resolve));
    this.#signal.throwIfAborted();
  }

  #changed(): void {
    if (!this.#waiters.length) return;
    const waiters = this.#waiters;
    this.#waiters = [];
    for (const wake of waiters) wake();
  }
}
