/** One running copy of a module, on this thread or in a worker. It deals in encoded requests and answers. */

import type { Bytes } from "./bytes.js";
import { createGlue, type Glue } from "./generated/glue.js";
import { normalize } from "./normalize.js";

export class Instance {
  readonly #Task: Glue["Task"];
  #trapped = false;

  private constructor(Task: Glue["Task"]) {
    this.#Task = Task;
  }

  static async start(module: WebAssembly.Module): Promise<Instance> {
    const { init, Task } = createGlue(normalize);
    await init({ module_or_path: module });
    return new Instance(Task);
  }

  static startSync(module: WebAssembly.Module): Instance {
    const { initSync, Task } = createGlue(normalize);
    initSync({ module });
    return new Instance(Task);
  }

  /** A trap leaves memory in an unknown state, so nothing runs here again. */
  get trapped(): boolean {
    return this.#trapped;
  }

  /** Yields after each slice of the work, and returns the answer. It wipes the request. */
  *slices(request: Uint8Array): Generator<void, Bytes> {
    const task = this.#guard(() => new this.#Task(request));
    request.fill(0);
    for (;;) {
      const answer = this.#guard(() => task.step());
      if (answer) {
        this.#guard(() => task.free());
        return answer;
      }
      yield;
    }
  }

  /** Does all the work at once. */
  run(request: Uint8Array): Bytes {
    const slices = this.slices(request);
    for (;;) {
      const slice = slices.next();
      if (slice.done) return slice.value;
    }
  }

  #guard<T>(enter: () => T): T {
    if (this.#trapped) throw new Error("another call trapped");
    try {
      return enter();
    } catch (error) {
      this.#trapped = true;
      throw error;
    }
  }
}

/** Keeps one working instance of each module, and starts another after a trap. */
export class Instances {
  readonly #started = new Map<WebAssembly.Module, Promise<Instance>>();

  async of(module: WebAssembly.Module): Promise<Instance> {
    const starting = this.#started.get(module) ?? Instance.start(module);
    this.#started.set(module, starting);
    try {
      const instance = await starting;
      if (!instance.trapped) return instance;
    } catch (error) {
      this.#started.delete(module);
      throw error;
    }
    if (this.#started.get(module) === starting) this.#started.delete(module);
    return this.of(module);
  }
}
