/** What a holder can make from a key, with no authority or issuer. */

import type { Command } from "commander";
import { withProgress } from "../io/progress.js";
import { loadStored, saveSecret } from "../io/stored.js";
import { type OutputOptions, openPair, summarise } from "../io/write.js";
import { required, secretOutput, writes } from "../options.js";

type Options = OutputOptions & { key: string };

async function delegate(fields: string[], options: Options): Promise<void> {
  const held = await loadStored(options.key, "SecretKey", "Credential");
  await saveSecret(options, () => held.delegate(fields));
}

async function outsource(options: Options): Promise<void> {
  const key = await loadStored(options.key, "SecretKey");
  const write = openPair(options, { suffix: ".retrieval", secret: true }, { suffix: ".transform", secret: true });
  const halves = await withProgress("Splitting the key", () => key.outsource());
  const [retrievalKey, transformKey] = await write(halves.retrievalKey.toText(), halves.transformKey.toText());
  const line = `Wrote ${retrievalKey}, to keep secret, and ${transformKey}, for the proxy.`;
  await summarise(options, { retrievalKey, transformKey, id: halves.transformKey.id }, line);
}

export function addDelegate(program: Command): void {
  const command = program
    .command("delegate")
    .description("narrow a decryption key or a credential to some of its fields")
    .argument("<fields...>", "the fields to keep")
    .addOption(required("-k, --key <file>", "a decryption key or a credential"))
    .action(delegate);
  writes(command, secretOutput(), "abke delegate -k nurse.key -o tablet.key nurse on_duty");
}

export function addOutsource(program: Command): void {
  const command = program
    .command("outsource")
    .description("split a decryption key into a proxy's half and a holder's")
    .addOption(required("-k, --key <file>", "a decryption key"))
    .action(outsource);
  const output = required("-o, --output <name>", "writes <name>.transform and <name>.retrieval");
  writes(command, output, "abke outsource -k nurse.key -o nurse");
}
