/** Messages on their way out, held back while the other side's window is full. */

import type { Bytes } from "../engine/bytes.js";
import type { AbkeError } from "../engine/errors.js";
import { costOf, RECORD, record, WINDOW } from "./records.js";
import { misbehaved, PIECE_BYTES } from "./socket.js";

interface Waiting {
  plaintext: Bytes;
  /** On a message's last record. */
  settle?(error?: AbkeError): void;
  next?: Waiting;
}

export class Outbox {
  readonly #send: (plaintext: Bytes) => Promise<void>;
  /** A linked list, since it may grow long and `shift` on a long array is slow. */
  #first: Waiting | undefined;
  #last: Waiting | undefined;
  #waitingBytes = 0;
  #window = WINDOW;
  #error: AbkeError | undefined;

  constructor(send: (plaintext: Bytes) => Promise<void>) {
    this.#send = send;
  }

  /** The cost of the records that wait for credit. */
  get waitingBytes(): number {
    return this.#waitingBytes;
  }

  get error(): AbkeError | undefined {
    return this.#error;
  }

  /** Copies `message` at once. Resolves when its last record has gone to the socket. */
  add(type: number, message: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      let rest = message;
      for (; rest.length > PIECE_BYTES; rest = rest.subarray(PIECE_BYTES)) {
        this.#append({ plaintext: record(RECORD.piece, rest.subarray(0, PIECE_BYTES)) });
      }
      this.#append({ plaintext: record(type, rest), settle: (error) => (error ? reject(error) : resolve()) });
      this.#flush();
    });
  }

  credit(amount: number): void {
    if (amount < WINDOW / 4 || this.#window + amount > WINDOW) throw misbehaved("it gave credit that was not due");
    this.#window += amount;
    this.#flush();
  }

  /** Fails every message that has not gone. */
  fail(error: AbkeError): void {
    this.#error ??= error;
    for (; this.#first; this.#first = this.#first.next) this.#first.settle?.(error);
    this.#last = undefined;
    this.#waitingBytes = 0;
  }

  #append(waiting: Waiting): void {
    if (this.#last) this.#last.next = waiting;
    else this.#first = waiting;
    this.#last = waiting;
    this.#waitingBytes += costOf(waiting.plaintext.length - 1);
  }

  #flush(): void {
    for (; this.#first; this.#first = this.#first.next) {
      const { plaintext, settle } = this.#first;
      const cost = costOf(plaintext.length - 1);
      if (cost > this.#window) return;
      this.#window -= cost;
      this.#waitingBytes -= cost;
      this.#send(plaintext).then(() => settle?.(this.#error));
    }
    this.#last = undefined;
  }
}
