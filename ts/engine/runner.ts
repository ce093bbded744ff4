/** Calls into WebAssembly on this thread. */

import { type Bytes, webCrypto } from "./bytes.js";
import { decodeData, encodeData } from "./data.js";
import { type AbkeError, asAbkeError, type ErrorData, errorFromData } from "./errors.js";
import { Instance, Instances } from "./instance.js";
import { compile, type EngineModule } from "./modules.js";

/** How long a call may keep the thread before it lets other work run. */
const SLICE_MS = 12;

/** A place where operations run. State behind a handle stays with the runner that made it. */
export interface Runner {
  /** Reads `input` at once, so that the caller may then change it. Rejects only with an `AbkeError`. */
  call<Output>(module: EngineModule, operation: string, input: object): Promise<Output>;
}

export function encodeRequest(operation: string, input: object): Bytes {
  const seed = webCrypto().getRandomValues(new Uint8Array(32));
  try {
    return encodeData({ operation, seed, input });
  } finally {
    seed.fill(0);
  }
}

export function decodeAnswer<Output>(answer: Uint8Array): Output {
  const { output, error } = decodeData(answer) as { output: Output; error?: ErrorData };
  answer.fill(0);
  if (error) throw errorFromData(error);
  return output;
}

export function engineFailure(error: unknown): AbkeError {
  return asAbkeError(error, "INTERNAL", "abke's engine stopped, which is a bug. The next call starts a new one");
}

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

/** Runs an encoded request on this thread, in slices. */
export async function runHere(module: WebAssembly.Module, request: Uint8Array): Promise<Bytes> {
  const slices = (await instances.of(module)).slices(request);
  let deadline = performance.now() + SLICE_MS;
  for (;;) {
    const slice = slices.next();
    if (slice.done) return slice.value;
    if (performance.now() < deadline) continue;
    await nextTurn();
    deadline = performance.now() + SLICE_MS;
  }
}

/** Makes a runner from a way to run encoded requests. */
export function runnerOver(run: (module: WebAssembly.Module, request: Bytes) => Promise<Uint8Array>): Runner {
  return {
    async call<Output>(module: EngineModule, operation: string, input: object): Promise<Output> {
      const request = encodeRequest(operation, input);
      try {
        return decodeAnswer<Output>(await run(await compile(module), request));
      } catch (error) {
        throw engineFailure(error);
      }
    },
  };
}

/** This thread. */
export const here: Runner = /* @__PURE__ */ runnerOver(runHere);

/** Loads an instance of its own for calls that block. */
export async function loadSync(module: EngineModule): Promise<<Output>(operation: string, input: object) => Output> {
  const code = await compile(module);
  let instance = await Instance.start(code);
  return <Output>(operation: string, input: object): Output => {
    try {
      if (instance.trapped) instance = Instance.startSync(code);
      return decodeAnswer<Output>(instance.run(encodeRequest(operation, input)));
    } catch (error) {
      throw engineFailure(error);
    }
  };
}

let lastHandle = 0;

/** A name for state inside an instance. None is used twice, so a stale one finds nothing after a trap. */
export function newHandle(): number {
  return ++lastHandle;
}
