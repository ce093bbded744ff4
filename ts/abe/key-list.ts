/** A list of keys, of which any may fit a file. */

import { AbkeError, invalidArgument } from "../engine/errors.js";
import { Authority } from "./authority.js";
import { wrongKey } from "./header.js";
import { RetrievalKey, SecretKey } from "./keys.js";
import { isOutsourcedKey } from "./outsourcing/open.js";

function isReadersKey(key: unknown): boolean {
  return key instanceof SecretKey || key instanceof Authority || key instanceof RetrievalKey || isOutsourcedKey(key);
}

/** One key or several, as a list that the caller cannot change. */
export function keyList<Key>(keys: Key | readonly Key[]): Key[] {
  const list: Key[] = Array.isArray(keys) ? Array.from(keys) : [keys as Key];
  if (!list.length) throw invalidArgument("The list of keys is empty");
  // Otherwise a slip in a list would show only on the day that the keys before it do not fit.
  const stray = Array.isArray(keys) ? list.findIndex((key) => !isReadersKey(key)) : -1;
  if (stray >= 0) throw wrongKey(list[stray], `a key that decrypts as item ${stray} of the list`);
  return list;
}

/** Whether the error says only that a key does not fit. */
export function isRefusal({ code }: AbkeError): boolean {
  return code === "WRONG_AUTHORITY" || code === "NOT_SATISFIED";
}

/**
 * What `attempt` gives for the first key that fits. Any other failure is final, or a writer who spoils one stanza
 * could steer a reader to another. If no key fits, the error is that of the first key of one of the file's authorities.
 */
export async function firstThatFits<Key, Result>(
  keys: readonly Key[],
  attempt: (key: Key) => Promise<Result>,
): Promise<Result> {
  const refusals: AbkeError[] = [];
  for (const key of keys) {
    try {
      return await attempt(key);
    } catch (error) {
      if (!(error instanceof AbkeError && isRefusal(error))) throw error;
      refusals.push(error);
    }
  }
  throw refusals.find(({ code }) => code === "NOT_SATISFIED") ?? refusals[0];
}
