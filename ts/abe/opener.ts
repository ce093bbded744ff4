/** From a caller's keys and a header to the file key, here or through a proxy. Every reader of files starts so. */

import type { Bytes } from "../engine/bytes.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { type Kind, readPreamble } from "../engine/preamble.js";
import type { Authority } from "./authority.js";
import { finishHeader, openHeader } from "./header.js";
import { firstThatFits, keyList } from "./key-list.js";
import { type OutsourcedKey, RetrievalKey, type SecretKey } from "./keys.js";
import { type Fallback, fallbackOption, openThroughOrHere } from "./outsourcing/fallback.js";
import { HttpProxy, type HttpProxyOptions } from "./outsourcing/http-proxy.js";
import { isOutsourcedKey } from "./outsourcing/open.js";
import { WorkerProxy } from "./outsourcing/worker-proxy.js";

/**
 * What opens a file. An `OutsourcedKey` needs `proxy`. A `RetrievalKey` opens the output of `transform`, or any file
 * with a `proxy` that holds its transform key.
 *
 * @example
 * await decrypt(retrievalKey, sealed, { proxy, headers: { authorization } });
 */
export type DecryptionKey = SecretKey | Authority | RetrievalKey | OutsourcedKey;

export type DecryptionKeys = DecryptionKey | readonly DecryptionKey[];

export const PROXY_OPTIONS = ["proxy", "timeout", "headers", "fallback"] as const;

/** The options that hand a reader's pairings to a proxy. */
export interface ProxyChoice extends HttpProxyOptions {
  /** Who does the pairings: the address of a proxy, or the result of `startWorkerProxy`. It sees only the header. */
  proxy?: string | URL | WorkerProxy | undefined;
  /**
   * Does the pairings here if the proxy fails. A function gets the proxy's error, and chooses by giving `true`. A
   * `RetrievalKey` alone cannot do them.
   */
  fallback?: boolean | Fallback | undefined;
}

/** A file key, which the caller wipes, and the key that gave it unless that was a `RetrievalKey`. */
interface Opened {
  fileKey: Bytes;
  key: DecryptionKey | undefined;
}

type Attempt = (header: Bytes, signal: AbortSignal) => Promise<Opened>;

export interface Opener {
  /** The kinds of header that it takes. */
  kinds: Kind[];
  /** The file key, which the caller wipes. */
  open(header: Bytes, signal: AbortSignal): Promise<Bytes>;
  /** `open`, for a caller that needs to know which key fitted. */
  openAndName: Attempt;
}

let hasWarned = false;

/** A program may pass one set of options with and without a proxy, so this cannot be an error. */
function warnOfUnusedHttpOptions(): void {
  if (hasWarned) return;
  hasWarned = true;
  console.warn("abke: timeout and headers apply only to a proxy's address. To bound any call, use signal");
}

function here(key: DecryptionKey): Attempt {
  if (isOutsourcedKey(key)) {
    throw invalidArgument("{ transformKey, retrievalKey } needs the proxy option. After transform, pass retrievalKey");
  }
  return async (header, signal) => ({ fileKey: await openHeader(key, header, signal), key });
}

function inTurn(attempts: Attempt[]): Attempt {
  return (header, signal) => firstThatFits(attempts, (attempt) => attempt(header, signal));
}

/** Retrieval keys take a short header, and the others a long one. */
function withNoProxy(whole: DecryptionKey[], halves: RetrievalKey[]): Attempt {
  const openLong = inTurn(whole.map(here));
  return async (header, signal) => {
    const isShort = readPreamble(header).kind === "ShortCiphertext";
    if (isShort && halves.length)
      return { fileKey: await finishHeader(halves, header, undefined, signal), key: undefined };
    if (whole.length) return openLong(header, signal);
    const advice = "A RetrievalKey needs the proxy option, or the output of transform";
    throw new AbkeError("MALFORMED", `Expected ShortCiphertext, but got Ciphertext. ${advice}`);
  };
}

function through(
  proxy: HttpProxy | WorkerProxy,
  whole: DecryptionKey[],
  halves: RetrievalKey[],
  fallback: Fallback | undefined,
): Attempt {
  if (fallback && !whole.length) {
    throw invalidArgument("A RetrievalKey opens nothing without its proxy, so it cannot have a fallback");
  }
  const uploading =
    (key: DecryptionKey): Attempt =>
    async (header, signal) => ({ fileKey: await openThroughOrHere(proxy, key, header, signal, fallback), key });
  if (!halves.length) return inTurn(whole.map(uploading));
  const mediated: Attempt = async (header, signal) => {
    if (proxy instanceof WorkerProxy) {
      throw invalidArgument("A worker holds no transform key. Pass { transformKey, retrievalKey }, or a SecretKey");
    }
    const short = await proxy.transform(halves, header, signal);
    return { fileKey: await finishHeader(halves, short, header, signal), key: undefined };
  };
  // A proxy that holds mediated keys takes no uploads, so a whole key beside them works here.
  return inTurn([...whole.map((key) => (isOutsourcedKey(key) ? uploading(key) : here(key))), mediated]);
}

/** Checks the options and a list of keys at once. A single key of the wrong kind is refused when it is used. */
export function opener(keys: DecryptionKeys, { proxy, timeout, headers, fallback }: ProxyChoice): Opener {
  const afterFailure = fallbackOption(fallback);
  if (afterFailure && proxy === undefined) throw invalidArgument("fallback needs the proxy option");
  const list = keyList(keys);
  const halves = list.filter((key) => key instanceof RetrievalKey);
  const whole = list.filter((key) => !(key instanceof RetrievalKey));
  const isLocal = proxy === undefined || proxy instanceof WorkerProxy;
  if (isLocal && (timeout !== undefined || headers !== undefined)) warnOfUnusedHttpOptions();
  const transformer = isLocal ? proxy : new HttpProxy(proxy, { timeout, headers });
  const openAndName = transformer ? through(transformer, whole, halves, afterFailure) : withNoProxy(whole, halves);
  return {
    kinds: transformer ? ["Ciphertext"] : ["Ciphertext", "ShortCiphertext"],
    open: async (header, signal) => (await openAndName(header, signal)).fileKey,
    openAndName,
  };
}
