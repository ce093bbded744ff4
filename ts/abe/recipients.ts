/** Makes a header for one recipient or several. */

import { type Bytes, webCrypto } from "../engine/bytes.js";
import { now } from "../engine/clock.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { ABE, type RosterEntry } from "../engine/operations/abe.js";
import { checkOptions } from "../engine/options.js";
import { bytesOf } from "../engine/stored.js";
import { MAX_RECIPIENTS, wrongKey } from "./header.js";
import { AuthorityPublicKey } from "./public-key.js";
import { policyArgument, runnerForWork } from "./suite.js";

const FILE_KEY_BYTES = 32;

/**
 * An authority whose keys open a file too, if they meet a policy of its own.
 *
 * @example
 * await encrypt(clinic, "nurse", record, { also: [{ publicKey: lab, policy: "analyst" }] });
 */
export interface Recipient {
  publicKey: AuthorityPublicKey;
  policy: string;
}

function checkRecipient({ publicKey, policy }: Partial<Recipient>): Recipient {
  if (!(publicKey instanceof AuthorityPublicKey)) throw wrongKey(publicKey, "an AuthorityPublicKey");
  return { publicKey, policy: policyArgument(policy) };
}

/** A checked copy of a caller's `also`. */
export function alsoOption(also: unknown = []): Recipient[] {
  if (!Array.isArray(also)) throw invalidArgument("also must be a list of { publicKey, policy }");
  if (also.length >= MAX_RECIPIENTS) {
    throw new AbkeError("LIMIT_EXCEEDED", `Too many recipients of a file: the limit is ${MAX_RECIPIENTS}`);
  }
  return Array.from(also, (each) => {
    if (each?.publicKey === undefined) throw invalidArgument("Each item of also must be { publicKey, policy }");
    return checkRecipient(checkOptions<Recipient>(each, "An item of also", ["publicKey", "policy"]));
  });
}

/** A header that wraps `fileKey`, or a new file key, for each recipient. The caller wipes both keys. */
export async function sealHeader(
  first: Recipient,
  others: readonly Recipient[],
  signal: AbortSignal,
  fileKey?: Bytes,
): Promise<{ header: Bytes; fileKey: Bytes }> {
  const { publicKey, policy } = checkRecipient(first);
  if (!others.length) {
    const key = bytesOf(publicKey);
    return runnerForWork(key, policy).call(ABE.seal, { key, policy, now: now(), fileKey }, publicKey, signal);
  }
  const shared = fileKey?.slice() ?? webCrypto().getRandomValues(new Uint8Array(FILE_KEY_BYTES));
  try {
    return { header: await sealForSeveral([first, ...others], shared, signal), fileKey: shared };
  } catch (error) {
    shared.fill(0);
    throw error;
  }
}

async function sealForSeveral(
  recipients: [Recipient, ...Recipient[]],
  fileKey: Bytes,
  signal: AbortSignal,
): Promise<Bytes> {
  if (new Set(recipients.map(({ publicKey }) => publicKey.id)).size < recipients.length) {
    throw invalidArgument('Two recipients have the same authority. Name it once, and join its policies with "or"');
  }
  // Each stanza is bound to the text of every policy, so all steps must resolve `today` and `now` alike.
  const time = now();
  const jobs = recipients.map(({ publicKey, policy }) => {
    const input = { key: bytesOf(publicKey), policy, now: time };
    return { publicKey, input, runner: runnerForWork(input.key, policy) };
  });
  const roster: RosterEntry[] = [];
  for (const { publicKey, input, runner } of jobs) {
    const entry = runner.call(ABE.recipient, input, publicKey, signal).catch((error: AbkeError) => {
      if (roster.length && error.code.startsWith("POLICY_"))
        error.message = `In also[${roster.length - 1}]: ${error.message}`;
      throw error;
    });
    roster.push(await entry);
  }
  const stanzas: Bytes[] = [];
  for (const { publicKey, input, runner } of jobs) {
    stanzas.push(await runner.call(ABE.stanza, { ...input, roster, fileKey }, publicKey, signal));
  }
  const { publicKey, policy } = recipients[0];
  const runner = runnerForWork(bytesOf(publicKey), policy, ...stanzas);
  return runner.call(ABE.assemble, { stanzas, fileKey }, publicKey, signal);
}
