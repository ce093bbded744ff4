/** `abke/jest`, for Jest's `setupFiles`. jsdom hides what browsers and Node both have, and this gives it back. */

import { runInThisContext } from "node:vm";

const HIDDEN = [
  "DecompressionStream",
  "ReadableStream",
  "Request",
  "Response",
  "TextDecoder",
  "TextEncoder",
  "TransformStream",
  "WritableStream",
  "setImmediate",
] as const;

const node: typeof globalThis = runInThisContext("globalThis");

/** Node's `fetch` takes only Node's signals, and jsdom's listeners only jsdom's. So both kinds stay. */
function fetchWithAnySignal(input: RequestInfo | URL, options?: RequestInit): Promise<Response> {
  const given = options?.signal;
  if (!given) return node.fetch(input, options);
  const aborter = new node.AbortController();
  if (given.aborted) aborter.abort(given.reason);
  given.addEventListener("abort", () => aborter.abort(given.reason));
  return node.fetch(input, { ...options, signal: aborter.signal });
}

for (const name of HIDDEN) if (!globalThis[name]) Object.assign(globalThis, { [name]: node[name] });
// Node's `fetch` cannot read jsdom's `Headers`.
if (!globalThis.fetch) Object.assign(globalThis, { fetch: fetchWithAnySignal, Headers: node.Headers });
if (!crypto.subtle) Object.assign(crypto, { subtle: node.crypto.subtle });
