/** The payload of an open file. A chunk's position alone says where it is, and whether it is the last. */

import type { Bytes } from "../../engine/bytes.js";
import { AbkeError } from "../../engine/errors.js";
import { CHUNK_BYTES, contentLength, NONCE_BYTES, openChunk, SEALED_CHUNK_BYTES } from "../payload.js";
import type { Write } from "../stream/job.js";
import { changedSinceOpened, type ReadPart } from "./source.js";

/** How many chunks one request to the source brings: 2 MiB. */
const CHUNKS_AT_ONCE = 32;

export class Chunks {
  /** The length of the content. Trust it only after `authenticateSize`. */
  readonly size: number;
  readonly #readPart: ReadPart;
  readonly #key: CryptoKey;
  readonly #fileBytes: number;
  readonly #start: number;
  readonly #last: number;

  constructor(readPart: ReadPart, key: CryptoKey, headerBytes: number, fileBytes: number) {
    this.size = contentLength(fileBytes - headerBytes);
    this.#readPart = readPart;
    this.#key = key;
    this.#fileBytes = fileBytes;
    this.#start = headerBytes + NONCE_BYTES;
    this.#last = Math.max(0, Math.ceil(this.size / CHUNK_BYTES) - 1);
  }

  /** Only the last chunk is sealed as the last, so its tag shows that the file was neither cut nor lengthened. */
  async authenticateSize(signal: AbortSignal): Promise<void> {
    const check = async (index: number): Promise<void> =>
      void (await this.#open(await this.#fetch(index, 1, signal), index)).fill(0);
    try {
      await check(this.#last);
    } catch (error) {
      if (!this.#last || (error as AbkeError).code !== "INTEGRITY") throw error;
      // A wrong aad spoils the first chunk too, and its error says so.
      await check(0);
      throw new AbkeError("INTEGRITY", "The file was cut short, lengthened or changed at its end. Copy it again");
    }
  }

  /** Writes the content from `start` up to `end`, which are within `size`. */
  async copy(start: number, end: number, write: Write, signal: AbortSignal): Promise<void> {
    if (start >= end) return;
    const after = Math.ceil(end / CHUNK_BYTES);
    for (let first = Math.floor(start / CHUNK_BYTES); first < after; first += CHUNKS_AT_ONCE) {
      const count = Math.min(CHUNKS_AT_ONCE, after - first);
      const sealed = await this.#fetch(first, count, signal);
      for (let step = 0; step < count; step++) {
        const at = (first + step) * CHUNK_BYTES;
        const chunk = sealed.subarray(step * SEALED_CHUNK_BYTES, (step + 1) * SEALED_CHUNK_BYTES);
        await write(this.#open(chunk, first + step).then((plain) => cut(plain, start - at, end - at)));
      }
    }
  }

  async #fetch(first: number, count: number, signal: AbortSignal): Promise<Bytes> {
    const offset = this.#start + first * SEALED_CHUNK_BYTES;
    const length = Math.min(count * SEALED_CHUNK_BYTES, this.#fileBytes - offset);
    const { bytes, size } = await this.#readPart(offset, length, signal);
    if (size !== this.#fileBytes) throw changedSinceOpened();
    return bytes;
  }

  #open(chunk: Bytes, index: number): Promise<Bytes> {
    return openChunk(this.#key, chunk, index, index === this.#last);
  }
}

/** A copy and not a view, so that content outside the range cannot be reached through `buffer`. */
function cut(plain: Bytes, start: number, end: number): Bytes {
  if (start <= 0 && end >= plain.length) return plain;
  const part = plain.slice(Math.max(0, start), end);
  plain.fill(0);
  return part;
}
