/** Mediated keys: the operator alone holds the transform keys, and says on each request which are the caller's. */

import { authoritiesOf } from "../../abe/header.js";
import { firstThatFits } from "../../abe/key-list.js";
import { TransformKey } from "../../abe/keys.js";
import { AUTHORITIES_PARAMETER } from "../../abe/outsourcing/protocol.js";
import type { Bytes } from "../../engine/bytes.js";
import { AbkeError } from "../../engine/errors.js";
import { Refusal } from "./refusals.js";

function withdrawn(): Refusal {
  return new Refusal(
    403,
    "DECLINED",
    "It holds no key of yours for this file. Check your headers, or ask its operator",
  );
}

/** The authorities that the caller has retrieval keys for, unless it leaves the choice to the proxy. */
export function authoritiesIn(query: string): string[] | undefined {
  const lists = new URLSearchParams(query).getAll(AUTHORITIES_PARAMETER);
  const named = lists.flatMap((list) => list.split(","));
  if (named.every((id) => /^[0-9a-f]{32}$/.test(id))) return lists.length ? named : undefined;
  throw new Refusal(
    400,
    "INVALID_ARGUMENT",
    `${AUTHORITIES_PARAMETER} must be ids in lower-case hex, joined by commas`,
  );
}

/** Checks what the `transformKeys` hook gave. */
export function grantedKeys(given: unknown): TransformKey[] {
  const keys: unknown[] = Array.isArray(given)
    ? Array.from(given)
    : given === undefined || given === null
      ? []
      : [given];
  if (!keys.length) throw withdrawn();
  if (!keys.every((key) => key instanceof TransformKey)) {
    const advice = "must give a TransformKey, a list of them or undefined. Load a stored one with TransformKey.from";
    throw new AbkeError("INTERNAL", `The proxy's transformKeys hook ${advice}`);
  }
  if (new Set(keys.map(({ authority }) => authority)).size < keys.length) {
    throw new AbkeError("INTERNAL", "The proxy's transformKeys hook may give only one key for each authority");
  }
  return keys;
}

/** The short header from the first key that fits, among those whose answer the caller can finish. */
export async function shortenWithAny(
  granted: readonly TransformKey[],
  named: readonly string[] | undefined,
  header: Bytes,
  shorten: (key: TransformKey) => Promise<Bytes>,
): Promise<Bytes> {
  const usable = granted.filter(({ authority }) => !named || named.includes(authority));
  try {
    if (usable.length) return await firstThatFits(usable, shorten);
  } catch (error) {
    if ((error as AbkeError).code !== "WRONG_AUTHORITY") throw error;
  }
  if (authoritiesOf(header).some((id) => named?.includes(id))) throw withdrawn();
  throw new Refusal(422, "WRONG_AUTHORITY", "The file was encrypted for another authority than those of your keys");
}
