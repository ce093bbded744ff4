/** Shares this thread between calls into WebAssembly and everything else. */

import type { Bytes } from "./bytes.js";
import { Instances } from "./instance.js";

/** How long all calls together may keep the thread before other work runs. */
const SLICE_MS = 12;

/** Unlike a timer, neither way is delayed in a background tab. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    if (typeof setImmediate === "function") {
      setImmediate(resolve);
      return;
    }
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(undefined);
  });
}

const instances = /* @__PURE__ */ new Instances();

/** Each does a little of one call's work, and says whether that call is over. */
const waiting: (() => boolean)[] = [];
let draining = false;
let spentMs = 0;

/** A call that outlasts the slice goes to the back, so that a long one holds up no short one. */
async function drain(): Promise<void> {
  draining = true;
  for (let advance = waiting.shift(); advance; advance = waiting.shift()) {
    const started = performance.now() - spentMs;
    let over: boolean;
    do {
      over = advance();
      spentMs = performance.now() - started;
    } while (!over && spentMs < SLICE_MS);
    if (spentMs >= SLICE_MS) {
      await nextTurn();
      spentMs = 0;
    }
    if (!over) waiting.push(advance);
  }
  draining = false;
}

/** Runs an encoded request on this thread, in slices. Once `signal` aborts, it stops and rejects with the reason. */
export async function runHere(module: WebAssembly.Module, request: Uint8Array, signal?: AbortSignal): Promise<Bytes> {
  const slices = (await instances.of(module)).begin(request);
  return new Promise((resolve, reject) => {
    waiting.push(() => {
      try {
        if (signal?.aborted) {
          slices.return(undefined);
          throw signal.reason;
        }
        const { value: answer } = slices.next();
        if (!answer) return false;
        resolve(answer);
      } catch (error) {
        reject(error);
      }
      return true;
    });
    if (!draining) void drain();
  });
}
