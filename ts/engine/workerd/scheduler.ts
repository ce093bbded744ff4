/**
 * Takes the place of ../scheduler.ts in Cloudflare Workers. A timer there dies with the request that set it, and a
 * request that waits only for another is taken to have hung. So calls share no queue, and each runs to its end.
 */

import type { Bytes } from "../bytes.js";
import { Instance } from "../instance.js";

const instances = /* @__PURE__ */ new Map<WebAssembly.Module, Instance>();

export async function runHere(module: WebAssembly.Module, request: Uint8Array, signal?: AbortSignal): Promise<Bytes> {
  signal?.throwIfAborted();
  const instance = instances.get(module) ?? Instance.startSync(module, () => instances.delete(module));
  instances.set(module, instance);
  return instance.run(request);
}
