/** Typed calls into WebAssembly. */

import { abortError } from "./abort.js";
import { type Bytes, webCrypto } from "./bytes.js";
import { decodeData, encodeData } from "./data.js";
import { AbkeError, asAbkeError, type ErrorData, errorFromData } from "./errors.js";
import { Instance } from "./instance.js";
import { compile, type EngineModule, type Suite } from "./modules.js";
import type { Operation } from "./operations/operation.js";
import { runHere } from "./scheduler.js";

/** A place where operations run. State behind a handle stays with the runner that made it. */
export interface Runner {
  /**
   * Runs an operation in the module that serves it for `suite`, until `signal` aborts. It reads `input` at once, so
   * that the caller may then change it, and rejects only with an `AbkeError`.
   */
  call<Input, Output>(
    operation: Operation<Input, Output>,
    input: NoInfer<Input>,
    suite?: Suite,
    signal?: AbortSignal,
  ): Promise<Output>;
}

/** Runs an operation in one loaded module, and blocks. */
export type CallSync = <Input, Output>(operation: Operation<Input, Output>, input: NoInfer<Input>) => Output;

function encodeRequest(operation: string, input: unknown, suite?: Suite): Bytes {
  const seed = webCrypto().getRandomValues(new Uint8Array(32));
  try {
    return encodeData({ operation, scheme: suite?.scheme, seed, input });
  } finally {
    seed.fill(0);
  }
}

function decodeAnswer<Output>(answer: Uint8Array): Output {
  const { output, error } = decodeData(answer) as { output: Output; error?: ErrorData };
  answer.fill(0);
  if (error) throw errorFromData(error);
  return output;
}

export function engineFailure(error: unknown): AbkeError {
  return asAbkeError(error, "INTERNAL", "abke's engine stopped, which is a bug. The next call starts a new one");
}

type Run = (module: WebAssembly.Module, request: Bytes, signal: AbortSignal | undefined) => Promise<Uint8Array>;

/** Makes a runner from a way to run encoded requests. */
export function runnerOver(run: Run): Runner {
  return {
    async call(operation, input, suite, signal) {
      const request = encodeRequest(operation.name, input, suite);
      try {
        return decodeAnswer(await run(await compile(operation.modules(suite)), request, signal));
      } catch (error) {
        // A request that has moved to a worker is empty here.
        if (request.length) request.fill(0);
        throw signal?.aborted && !(error instanceof AbkeError) ? abortError(signal) : engineFailure(error);
      }
    },
  };
}

/** This thread. */
export const here: Runner = /* @__PURE__ */ runnerOver(runHere);

/** Loads an instance of its own for calls that block. */
export async function loadSync(module: EngineModule): Promise<CallSync> {
  const code = await compile(module);
  let instance: Instance | undefined;
  const forget = (): void => {
    instance = undefined;
  };
  instance = await Instance.start(code, forget);
  return (operation, input) => {
    try {
      instance ??= Instance.startSync(code, forget);
      return decodeAnswer(instance.run(encodeRequest(operation.name, input)));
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
