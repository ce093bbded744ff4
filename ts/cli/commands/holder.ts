/** What a holder can make from a key, with no authority or issuer. */

import type { Command } from "commander";
import { SecretKey } from "../../abe/index.js";
import { invalidArgument } from "../../engine/errors.js";
import { secretWriter } from "../io/passphrases.js";
import { withProgress } from "../io/progress.js";
import { loadStored, saveSecret } from "../io/stored.js";
import { type OutputOptions, openPair, summarise } from "../io/write.js";
import { collect, required, SecretOutput, secretOutput, writes } from "../options.js";

type Options = OutputOptions & { key: string };

/** From `wards=icu` and `wards=er` to `{ wards: ["icu", "er"] }`. */
function subsetsOf(pairs: string[]): Record<string, string[]> {
  const subsets = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, set, member] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!set) throw invalidArgument("--only takes a set and one of its members, as in wards=icu");
    subsets.set(set, [...(subsets.get(set) ?? []), ...(member ? [member] : [])]);
  }
  return Object.fromEntries(subsets);
}

async function delegate(fields: string[], options: Options & { only?: string[] }): Promise<void> {
  if (!fields.length && !options.only) throw invalidArgument("Name the fields to keep, or give --only. See --help");
  const held = await loadStored(options.key, "SecretKey", "Credential");
  if (held instanceof SecretKey) {
    const only = options.only && subsetsOf(options.only);
    return saveSecret(options, () => held.delegate(fields, { only }));
  }
  if (options.only) throw invalidArgument("--only narrows a decryption key. A credential keeps or drops whole fields");
  await saveSecret(options, () => held.delegate(fields));
}

async function outsource(options: Options): Promise<void> {
  const key = await loadStored(options.key, "SecretKey");
  const write = openPair(options, { suffix: ".retrieval", secret: true }, { suffix: ".transform", secret: true });
  const textOf = await secretWriter();
  const halves = await withProgress("Splitting the key", () => key.outsource());
  const [retrievalKey, transformKey] = await write(await textOf(halves.retrievalKey), halves.transformKey.toText());
  const line = `Wrote ${retrievalKey}, to keep secret, and ${transformKey}, for the proxy.`;
  await summarise(options, { retrievalKey, transformKey, id: halves.transformKey.id }, line);
}

export function addDelegate(program: Command): void {
  const command = program
    .command("delegate")
    .description("narrow a decryption key or a credential to some of its fields")
    .argument("[fields...]", "the fields to keep")
    .addOption(required("-k, --key <file>", "a decryption key or a credential"))
    .option("--only <set=member>", "keep a set with only the members named so (repeatable)", collect)
    .action(delegate);
  writes(
    command,
    secretOutput(),
    "abke delegate -k nurse.key -o tablet.key nurse on_duty",
    "abke delegate -k nurse.key -o icu.key --only wards=icu nurse",
  );
}

export function addOutsource(program: Command): void {
  const command = program
    .command("outsource")
    .description("split a decryption key into a proxy's half and a holder's")
    .addOption(required("-k, --key <file>", "a decryption key"))
    .action(outsource);
  const output = new SecretOutput("-o, --output <name>", "writes <name>.transform and <name>.retrieval");
  writes(command, output, "abke outsource -k nurse.key -o nurse");
}
