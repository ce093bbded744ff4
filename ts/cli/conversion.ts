/** What a command does to each file, whether it was given one or a folder of them. */

import { readHeader } from "../abe/file.js";
import { inspectHeader, MAX_HEADER_BYTES } from "../abe/header.js";
import type { ByteTransform, RecipientInfo } from "../abe/index.js";
import { Input } from "../abe/stream/input.js";
import { type Bytes, concat } from "../engine/bytes.js";
import { AbkeError } from "../engine/errors.js";
import { hasMagic } from "../engine/preamble.js";

/** What an encrypted file says of itself. */
export interface Sealed {
  recipients: RecipientInfo[];
  armoured: boolean;
}

/** One file's work, in the library's two forms. The whole one is quicker for a small file. */
export interface Work {
  whole(bytes: Uint8Array): Promise<Uint8Array | string>;
  stream(): ByteTransform;
}

export interface Conversion {
  verb: "encrypt" | "decrypt" | "rewrap" | "reencrypt";
  /** All that decides the output, as JSON. A run resumes only one that had the same. */
  terms: unknown;
  /** Whether a fault in the policy is one for every file. */
  hasOnePolicy: boolean;
  /** Whether it can be done again to its own results. */
  canRepeat?: boolean;
  /** `peek` reads the file's header, and leaves it to be read again. */
  plan(aad: string | undefined, peek: () => Promise<Sealed>): Promise<Work>;
}

/** A file's pieces, with a look at its header before they are read. */
export class Peekable implements AsyncIterable<Uint8Array> {
  readonly #rest: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  readonly #seen: Bytes[] = [];

  constructor(pieces: AsyncIterable<Uint8Array> | Uint8Array[]) {
    this.#rest = Array.isArray(pieces) ? pieces.values() : pieces[Symbol.asyncIterator]();
  }

  async peek(): Promise<Sealed> {
    let length = 0;
    const input = new Input(async () => {
      // Armour in UTF-16 takes under three times a header's bytes, so more than this is blank space.
      if (length > 4 * MAX_HEADER_BYTES) throw new AbkeError("LIMIT_EXCEEDED", "The file's header is too long");
      const { done, value } = await this.#rest.next();
      if (done) return undefined;
      length += value.length;
      this.#seen.push(new Uint8Array(value));
      return value;
    });
    const { recipients } = await inspectHeader(await readHeader(input, ["Ciphertext"]));
    return { recipients, armoured: !hasMagic(concat(this.#seen.slice(0, 4).map((piece) => piece.subarray(0, 4)))) };
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    yield* this.#seen.splice(0);
    for (let step = await this.#rest.next(); !step.done; step = await this.#rest.next()) yield step.value;
  }
}
