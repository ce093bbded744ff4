/** Checks several clients' keys in one multi-pairing, and never holds one back to fill a batch. */

import { AbkeError } from "../../engine/errors.js";
import { ServerHandshake } from "../../login/server-handshake.js";

/** Past this a batch saves little more, and its first client waits longer. */
const MAX_BATCH = 16;
/** Bounds the challenges of one batch, which are all in memory at once. */
const MAX_BATCH_BYTES = 32 * 1024 * 1024;

interface Job {
  handshake: ServerHandshake;
  message: Uint8Array;
  resolve(challenge: Uint8Array): void;
  reject(error: unknown): void;
}

/** The queue of one runner. A key that finds it idle goes at once; those that come meanwhile go together. */
export class Batcher {
  readonly #queue: Job[] = [];
  readonly #onBatch: () => void;
  #running = false;
  #challengeBytes = 1;

  constructor(onBatch: () => void) {
    this.#onBatch = onBatch;
  }

  challenge(handshake: ServerHandshake, message: Uint8Array): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ handshake, message, resolve, reject });
      if (!this.#running) this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#running = true;
    while (this.#queue.length) {
      const fitting = Math.ceil(MAX_BATCH_BYTES / this.#challengeBytes);
      await this.#run(this.#queue.splice(0, Math.min(MAX_BATCH, fitting)));
    }
    this.#running = false;
  }

  async #run(batch: Job[]): Promise<void> {
    this.#onBatch();
    try {
      const results = await ServerHandshake.challenge(batch);
      const sizes = results.map((result) => (result instanceof AbkeError ? 0 : result.length));
      this.#challengeBytes = Math.max(...sizes) || this.#challengeBytes;
      for (const [index, result] of results.entries()) {
        if (result instanceof AbkeError) batch[index]?.reject(result);
        else batch[index]?.resolve(result);
      }
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}
