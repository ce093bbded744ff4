/** A holder's choice to do without a proxy that has failed. */

import type { Bytes } from "../../engine/bytes.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { finishHeader, openHeader, transformHeader } from "../header.js";
import { isRefusal } from "../key-list.js";
import { type OutsourcedKey, SecretKey } from "../keys.js";
import { isOutsourcedKey, openThrough, type Transformer } from "./open.js";

/** Whether to work here after this failure of the proxy. */
export type Fallback = (error: AbkeError) => boolean | Promise<boolean>;

export function fallbackOption(fallback: unknown): Fallback | undefined {
  if (fallback === undefined || fallback === false) return undefined;
  if (fallback === true) return () => true;
  if (typeof fallback === "function") return fallback as Fallback;
  throw invalidArgument("fallback must be true, false or a function of the proxy's error");
}

async function openHere(key: SecretKey | OutsourcedKey, header: Bytes, signal: AbortSignal): Promise<Bytes> {
  if (key instanceof SecretKey) return openHeader(key, header, signal);
  return finishHeader([key.retrievalKey], await transformHeader(key.transformKey, header, signal), header, signal);
}

/**
 * `openThrough`, and then here if that fails and `fallback` agrees. A proxy can answer with any code that a bad file
 * could cause, so each counts as its failure, and the work here has the last word.
 */
export async function openThroughOrHere(
  proxy: Transformer,
  key: unknown,
  header: Bytes,
  signal: AbortSignal,
  fallback: Fallback | undefined,
): Promise<Bytes> {
  try {
    return await openThrough(proxy, key, header, signal);
  } catch (error) {
    if (!fallback || signal.aborted || !(error instanceof AbkeError)) throw error;
    // A whole key finds out that it does not fit before it asks the proxy.
    if (key instanceof SecretKey ? isRefusal(error) : !isOutsourcedKey(key)) throw error;
    if ((await fallback(error)) !== true) throw error;
    return openHere(key as SecretKey | OutsourcedKey, header, signal);
  }
}
