/** One running copy of a module, on this thread or in a worker. It deals in encoded requests and answers. */

import type { Bytes } from "./bytes.js";
import { createGlue, type Glue } from "./generated/glue.js";
import { loadOnce } from "./load-once.js";

/** Memory never shrinks, so an instance that has grown past this, and no longer needs it, gives way to a new one. */
const LARGE_MEMORY_BYTES = 64 * 1024 * 1024;
const REVIEW_MS = 2000;

export class Instance {
  readonly #Task: Glue["Task"];
  readonly #memory: WebAssembly.Memory;
  #usable = true;
  #calls = 0;
  #review: ReturnType<typeof setTimeout> | undefined;
  #workedSinceReview = false;
  readonly #onRetired: () => void;

  private constructor(Task: Glue["Task"], memory: WebAssembly.Memory, onRetired: () => void) {
    this.#Task = Task;
    this.#memory = memory;
    this.#onRetired = onRetired;
  }

  /** Its owner lets go of it in `onRetired`, so that its memory can be collected. */
  static async start(module: WebAssembly.Module, onRetired: () => void): Promise<Instance> {
    const { init, Task } = createGlue();
    return new Instance(Task, (await init({ module_or_path: module })).memory, onRetired);
  }

  static startSync(module: WebAssembly.Module, onRetired: () => void): Instance {
    const { initSync, Task } = createGlue();
    return new Instance(Task, initSync({ module }).memory, onRetired);
  }

  /** False once it has retired, or a trap has left its memory in an unknown state. */
  get usable(): boolean {
    return this.#usable;
  }

  /**
   * Admits a call, and wipes its request. Each `next` after that does a slice of the work, and the last returns the
   * answer. `return` gives the work up.
   */
  begin(request: Uint8Array): Generator<void, Bytes | undefined> {
    const slices = this.#slices(request);
    slices.next();
    return slices;
  }

  /** Does all the work at once. */
  run(request: Uint8Array): Bytes {
    const slices = this.begin(request);
    for (;;) {
      const { value } = slices.next();
      if (value) return value;
    }
  }

  *#slices(request: Uint8Array): Generator<void, Bytes | undefined> {
    const task = this.#guard(() => new this.#Task(request));
    request.fill(0);
    this.#calls++;
    try {
      for (;;) {
        yield;
        const answer = this.#guard(() => task.step());
        if (answer) return answer;
      }
    } finally {
      this.#calls--;
      if (this.#usable) this.#guard(() => task.free());
      this.#workedSinceReview = true;
      this.#reviewLater();
    }
  }

  #reviewLater(): void {
    if (this.#review || this.#memory.buffer.byteLength < LARGE_MEMORY_BYTES) return;
    this.#review = setTimeout(() => this.#retireIfOversized(), REVIEW_MS);
    this.#review.unref?.();
  }

  #retireIfOversized(): void {
    this.#review = undefined;
    if (!this.#usable) return;
    const oversized = 3 * this.#Task.takePeakBytes() < this.#memory.buffer.byteLength;
    if (oversized && !this.#calls && !this.#Task.holdsState()) {
      // Its caches hold keys.
      new Uint8Array(this.#memory.buffer).fill(0);
      this.#retire();
    } else if (this.#workedSinceReview) {
      this.#workedSinceReview = false;
      this.#reviewLater();
    }
  }

  #retire(): void {
    this.#usable = false;
    this.#onRetired();
  }

  #guard<T>(enter: () => T): T {
    if (!this.#usable) throw new Error("another call trapped");
    try {
      return enter();
    } catch (error) {
      this.#retire();
      throw error;
    }
  }
}

/** Keeps one usable instance of each module. */
export class Instances {
  readonly #started = new Map<WebAssembly.Module, Promise<Instance>>();

  async of(module: WebAssembly.Module): Promise<Instance> {
    const forget = (): void => void this.#started.delete(module);
    const instance = await loadOnce(this.#started, module, () => Instance.start(module, forget));
    return instance.usable ? instance : this.of(module);
  }
}
