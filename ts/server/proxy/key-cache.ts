import type { TransformKey } from "../../abe/keys.js";
import { bytesOf } from "../../engine/stored.js";
import type { ProxyLimits } from "./options.js";

/** Transform keys by id, bounded in count and in size. A `Map` keeps them in order of last use. */
export class KeyCache {
  readonly #keys = new Map<string, TransformKey>();
  readonly #limits: ProxyLimits;
  #bytes = 0;

  constructor(limits: ProxyLimits) {
    this.#limits = limits;
  }

  get(id: string): TransformKey | undefined {
    const key = this.#keys.get(id);
    if (key && this.#keys.delete(id)) this.#keys.set(id, key);
    return key;
  }

  add(key: TransformKey): void {
    if (this.get(key.id)) return;
    this.#keys.set(key.id, key);
    this.#bytes += bytesOf(key).length;
    for (const [id, oldest] of this.#keys) {
      if (this.#keys.size <= this.#limits.cachedKeys && this.#bytes <= this.#limits.cacheBytes) break;
      this.#keys.delete(id);
      this.#bytes -= bytesOf(oldest).length;
    }
  }
}
