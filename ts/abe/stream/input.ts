import { type Bytes, concat } from "../../engine/bytes.js";

/** Gives the next piece, or `undefined` at the end. Asking for one releases the one before it. */
export type NextPiece = () => Promise<Uint8Array | undefined>;

const STEP_BYTES = 64 * 1024;

/** Reads by length from pieces of any size. It hands out only copies, since a piece's owner may use it again. */
export class Input {
  #next: NextPiece;
  #piece: Uint8Array = new Uint8Array();
  #ended = false;

  constructor(next: NextPiece) {
    this.#next = next;
  }

  /** Waits for one more byte, or for the end. */
  async atEnd(): Promise<boolean> {
    while (!this.#piece.length && !this.#ended) {
      const piece = await this.#next();
      if (piece) this.#piece = piece;
      else this.#ended = true;
    }
    return this.#ended;
  }

  /** Fills `buffer`, and returns the filled part, which is shorter only at the end. */
  async readInto(buffer: Bytes): Promise<Bytes> {
    let filled = 0;
    while (filled < buffer.length && (this.#piece.length || !(await this.atEnd()))) {
      const part = this.#take(buffer.length - filled);
      buffer.set(part, filled);
      filled += part.length;
    }
    return buffer.subarray(0, filled);
  }

  /** `length` bytes, or fewer at the end. Memory follows the bytes that arrive, not the length that was claimed. */
  async read(length: number): Promise<Bytes> {
    const parts: Bytes[] = [];
    for (let left = length; left > 0 && !this.#ended; left -= STEP_BYTES) {
      parts.push(await this.readInto(new Uint8Array(Math.min(left, STEP_BYTES))));
    }
    return concat(parts);
  }

  /** Some of the bytes that have arrived, or `undefined` at the end. */
  async readSome(): Promise<Bytes | undefined> {
    return (await this.atEnd()) ? undefined : new Uint8Array(this.#take(STEP_BYTES));
  }

  /** From here on, reads what `decoder` makes of the bytes that are left. */
  decodeWith(decoder: (encoded: Input) => NextPiece): void {
    const encoded = new Input(this.#next);
    [encoded.#piece, encoded.#ended] = [this.#piece, this.#ended];
    [this.#next, this.#piece, this.#ended] = [decoder(encoded), new Uint8Array(), false];
  }

  #take(length: number): Uint8Array {
    const taken = this.#piece.subarray(0, length);
    this.#piece = this.#piece.subarray(length);
    return taken;
  }
}

/** Reads `bytes` in place. */
export function inputOver(bytes: Uint8Array): Input {
  const pieces = [bytes];
  return new Input(async () => pieces.pop());
}

/** Reads `bytes` as they are now. The copy is in pieces, so that each can be collected once it has been read. */
export function snapshotOf(bytes: Uint8Array): Input {
  const pieces: Bytes[] = [];
  const step = 16 * STEP_BYTES;
  for (let start = 0; start < bytes.length; start += step) {
    pieces.push(new Uint8Array(bytes.subarray(start, start + step)));
  }
  return new Input(async () => pieces.shift());
}
