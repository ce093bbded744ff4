import type { Command } from "commander";
import { invalidArgument } from "../../engine/errors.js";
import { type Stored, unpackStored } from "../../engine/stored.js";
import { about } from "../failure.js";
import { allowReplacing } from "../io/in-use.js";
import { secretWriter } from "../io/passphrases.js";
import { nameOf } from "../io/read.js";
import { isStoredKind, parseStored, readStored } from "../io/stored.js";
import { type OutputOptions, openSink, summarise } from "../io/write.js";
import { streamOutput, writes } from "../options.js";

const INPUT = ["[file]", "a key or a credential, or standard input", "-"] as const;

/** Reads and checks an object of any kind. The output holds the same one, so it may take the file's place. */
async function loadAny(path: string): Promise<Stored> {
  const bytes = await readStored(path);
  allowReplacing(path);
  return about(nameOf(path), () => {
    const { kind } = unpackStored(bytes);
    if (!isStoredKind(kind)) throw invalidArgument(`Only a key or a credential can be locked, and this is a ${kind}`);
    return parseStored(bytes, kind);
  });
}

async function convert(path: string, options: OutputOptions, form: "locked" | undefined): Promise<void> {
  const secret = await loadAny(path);
  const sink = openSink(options, "secret");
  const textOf = await secretWriter(form);
  await sink.write(new TextEncoder().encode(await textOf(secret)));
  await sink.finish();
  const line = `Wrote ${options.output}, ${form ?? "with no passphrase"}.`;
  await summarise(options, { output: options.output, locked: form !== undefined }, line);
}

export function addLock(program: Command): void {
  const command = program
    .command("lock")
    .description("put a key or a credential under a passphrase, or change its passphrase")
    .argument(...INPUT)
    .action((path: string, options: OutputOptions) => convert(path, options, "locked"));
  writes(command, streamOutput(), "abke lock -o ward.key --force ward.key");
}

export function addUnlock(program: Command): void {
  const command = program
    .command("unlock")
    .description("take the passphrase off a locked key; other commands read one as it is")
    .argument(...INPUT)
    .action((path: string, options: OutputOptions) => convert(path, options, undefined));
  writes(command, streamOutput(), "abke unlock -o plain.key ward.key");
}
