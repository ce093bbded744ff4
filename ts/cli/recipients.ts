/** Who a file is for: the options `-r` and `-p`, which go in pairs. */

import { type Command, Option } from "commander";
import { AuthorityPublicKey, type DecryptionKey, type Recipient, type RecipientInfo } from "../abe/index.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { about } from "./failure.js";
import { MAX_BYTES, nameOf, readText } from "./io/read.js";
import { readStored } from "./io/stored.js";
import { withoutImplied, withValuesQuoted } from "./kept-policy.js";
import { collect, readPolicy } from "./options.js";
import { authorityOf } from "./reader.js";

export interface RecipientOptions {
  recipient?: string[];
  policy?: string[];
  policyFile?: string[];
  id?: string[];
  minRevision?: string[];
}

export interface ResealOptions extends RecipientOptions {
  keepPolicy?: boolean;
  dropOthers?: boolean;
}

/** The new recipients of a file. With no `to`, the first is the authority of the key that opens it. */
export interface Audience {
  to: AuthorityPublicKey | undefined;
  policy: string;
  also: Recipient[];
}

export function takesRecipients(command: Command, recipient: Option, policy: string): Command {
  const text = new Option("-p, --policy <text>", `${policy} (repeatable: one for each -r)`);
  return command
    .addOption(recipient.argParser(collect))
    .addOption(text.argParser(collect).conflicts("policyFile"))
    .option("-P, --policy-file <file>", "read the policy from a file (repeatable)", collect)
    .option("--id <hex>", "refuse a public key of any other authority (repeatable, in the order of -r)", collect)
    .option("--min-revision <number>", "refuse an older public key (repeatable, in the order of -r)", collect);
}

async function loadPublicKeys({ recipient = [], id = [], minRevision = [] }: RecipientOptions) {
  if (Math.max(id.length, minRevision.length) > recipient.length) {
    throw invalidArgument("Give --id and --min-revision only once for each -r");
  }
  if (minRevision.some((number) => !/^\d{1,9}$/.test(number))) {
    throw invalidArgument("--min-revision takes a whole number");
  }
  const keys: AuthorityPublicKey[] = [];
  for (const [index, path] of recipient.entries()) {
    const [bytes, pins] = [await readStored(path), { id: id[index], minRevision: Number(minRevision[index] ?? 0) }];
    keys.push(await about(nameOf(path), () => AuthorityPublicKey.from(bytes, pins)));
  }
  return keys;
}

/** One policy for all would open a file to a partner's "nurse" when only its `-p` was forgotten. */
async function readPolicies({ recipient = [], policy = [], policyFile = [] }: RecipientOptions): Promise<string[]> {
  const policies = [...policy];
  for (const path of policyFile) policies.push(await readText(path, MAX_BYTES.policy));
  if (!policies.length) return [await readPolicy({})];
  if (policies.length === Math.max(1, recipient.length)) return policies;
  const counts = `${policies.length} and ${recipient.length}`;
  throw invalidArgument(`Give a policy once for each -r, and only once, in the same order. The counts are ${counts}`);
}

export async function loadAudience(options: RecipientOptions): Promise<Audience> {
  const [policy = "", ...policies] = await readPolicies(options);
  const [to, ...others] = await loadPublicKeys(options);
  return { to, policy, also: others.map((publicKey, index) => ({ publicKey, policy: policies[index] ?? "" })) };
}

/** What decides each file's new recipients, from those that it has. */
export interface Resealing {
  /** All that it depends on, as JSON. */
  terms: object;
  /** Whether the keys open the files that it gives, as they do unless those move to another authority. */
  staysOpen: boolean;
  audienceFor(old: readonly RecipientInfo[]): Audience;
}

/** An audience as JSON, by which a run over a folder knows itself again. */
export function audienceTerms({ to, policy, also }: Audience): object {
  return [{ publicKey: to, policy }, ...also].map((each) => [each.publicKey?.toText(), each.policy]);
}

/**
 * Each public key stays on the files that name it, with its policy there. The first also takes over the policy of an
 * authority that is being replaced: one of the `owns` that is not among the public keys. No other file gains a recipient.
 */
function keepingPolicies(
  publicKeys: AuthorityPublicKey[],
  owns: RecipientInfo[],
  old: readonly RecipientInfo[],
): Audience {
  const today = new Date().toISOString().slice(0, 10);
  const replaced = owns.find(({ authority }) => !publicKeys.some(({ id }) => id === authority));
  const [first, ...also] = publicKeys.flatMap((publicKey, index) => {
    const source = old.find(({ authority }) => authority === publicKey.id) ?? (index ? undefined : replaced);
    if (!source) return [];
    const policy = withoutImplied(source.policy, publicKey.require, today);
    return [{ publicKey, policy: withValuesQuoted(policy, publicKey.schema ?? {}) }];
  });
  return { to: first?.publicKey, policy: first?.policy ?? "", also };
}

/** The authorities that a file would no longer be for. A new first recipient takes the place of one of the `owns`. */
function lostRecipients({ to, also }: Audience, old: readonly RecipientInfo[], owns: RecipientInfo[]): string[] {
  const named = [to?.id, ...also.map(({ publicKey }) => publicKey.id)];
  const unnamed = old.filter(({ authority }) => !named.includes(authority));
  const isMove = !old.some(({ authority }) => authority === to?.id);
  const replaced = isMove ? unnamed.find((each) => owns.includes(each)) : undefined;
  return unnamed.filter((each) => each !== replaced).map(({ authority }) => authority);
}

export async function loadResealing(options: ResealOptions, keys: DecryptionKey[]): Promise<Resealing> {
  const fixed = options.keepPolicy ? undefined : await loadAudience(options);
  const named = fixed ? [] : await loadPublicKeys(options);
  const [first, others] = [fixed?.to ?? named[0], named.slice(1)];
  const authorities = keys.map(authorityOf);
  const inKeys = keys.flatMap((key) => ("publicKey" in key ? [key.publicKey] : []));
  inKeys.sort((a, b) => b.revision - a.revision);
  return {
    terms: [fixed && audienceTerms(fixed), (first ? [first, ...others] : inKeys).map((key) => key.toText())],
    staysOpen: !first || authorities.includes(first.id),
    audienceFor(old) {
      const owns = old.filter(({ authority }) => authorities.includes(authority));
      const [own] = owns;
      if (!own) throw new AbkeError("WRONG_AUTHORITY", "The file was encrypted for another authority than that of -k");
      if (!first && owns.length > 1) {
        throw invalidArgument("The keys are of several of the file's recipients. Say with -r who it is for");
      }
      const to = first ?? inKeys.find(({ id }) => id === own.authority);
      if (!to) throw invalidArgument("A retrieval key holds no public key. Name the authority's with -r");
      const audience = fixed ? { ...fixed, to } : keepingPolicies([to, ...others], owns, old);
      const lost = lostRecipients(audience, old, owns);
      if (!lost.length || options.dropOthers) return audience;
      const remedy = "Name every recipient to keep with -r, or give --drop-others";
      throw invalidArgument(`The file is also for the authority ${lost.join(" and ")}. ${remedy}`);
    },
  };
}
