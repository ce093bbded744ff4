/** Messages that have arrived. The other side gets credit only while there is room for more. */

import { type Bytes, concat, fromUtf8 } from "../engine/bytes.js";
import { AbkeError } from "../engine/errors.js";
import { costOf, RECORD, WINDOW } from "./records.js";
import { misbehaved, PIECE_BYTES } from "./socket.js";

/**
 * A string arrives as a string, and bytes as bytes.
 *
 * @example
 * for await (const message of session) if (typeof message === "string") show(message);
 */
export type Message = string | Uint8Array<ArrayBuffer>;

interface Reader {
  resolve(message: Message | undefined): void;
  reject(error: AbkeError): void;
}

export class Inbox {
  readonly #maxMessageBytes: number;
  readonly #giveCredit: (amount: number) => void;
  readonly #unread: { message: Message; cost: number }[] = [];
  readonly #readers: Reader[] = [];
  #pieces: Bytes[] = [];
  #unreadCost = 0;
  /** The part of the window that the other side has used. */
  #owed = 0;
  #end: { error?: AbkeError } | undefined;

  constructor(maxMessageBytes: number, giveCredit: (amount: number) => void) {
    this.#maxMessageBytes = maxMessageBytes;
    this.#giveCredit = giveCredit;
  }

  /** Whether a call to `take` is waiting. */
  get awaited(): boolean {
    return this.#readers.length > 0;
  }

  /** Takes a data record. After the end it is dropped but still credited, so that the other side can finish. */
  add(type: number, payload: Bytes): void {
    this.#owed += costOf(payload.length);
    if (this.#owed > WINDOW) throw misbehaved("it sent more than the window allows");
    if (type === RECORD.piece && payload.length !== PIECE_BYTES) throw misbehaved("a piece of a message is short");
    if (!this.#end) this.#assemble(type, payload);
    this.#credit();
  }

  async take(): Promise<Message | undefined> {
    const next = this.#unread.shift();
    if (next) {
      this.#unreadCost -= next.cost;
      this.#credit();
      return next.message;
    }
    if (this.#end?.error) throw this.#end.error;
    return this.#end ? undefined : new Promise((resolve, reject) => this.#readers.push({ resolve, reject }));
  }

  /** Messages that are whole can still be read. After them comes `error`, or else `undefined`. */
  end(error?: AbkeError): void {
    if (this.#end) return;
    this.#end = { error };
    this.#pieces = [];
    for (const { resolve, reject } of this.#readers.splice(0)) {
      if (error) reject(error);
      else resolve(undefined);
    }
    this.#credit();
  }

  #assemble(type: number, payload: Bytes): void {
    const length = this.#pieces.length * PIECE_BYTES + payload.length;
    if (length > this.#maxMessageBytes) {
      throw new AbkeError(
        "LIMIT_EXCEEDED",
        `A message came with more than the limit of ${this.#maxMessageBytes} bytes`,
      );
    }
    this.#pieces.push(payload);
    if (type === RECORD.piece) return;

    // Always a copy, so that the message's `buffer` holds the message and nothing else.
    const bytes = concat(this.#pieces.splice(0));
    const message = type === RECORD.text ? readText(bytes) : bytes;
    const reader = this.#readers.shift();
    if (reader) {
      reader.resolve(message);
    } else {
      this.#unread.push({ message, cost: costOf(length) });
      this.#unreadCost += costOf(length);
    }
  }

  /** An unfinished message does not count as unread, or one larger than the window could never arrive. */
  #credit(): void {
    if (this.#owed < WINDOW / 4 || (this.#unreadCost >= WINDOW && !this.#end)) return;
    this.#giveCredit(this.#owed);
    this.#owed = 0;
  }
}

function readText(bytes: Bytes): string {
  try {
    return fromUtf8(bytes);
  } catch {
    throw misbehaved("a string is not UTF-8");
  }
}
