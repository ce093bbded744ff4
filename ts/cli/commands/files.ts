/** The commands that write encrypted files. */

import { type Command, Option } from "commander";
import {
  type AuthorityPublicKey,
  encrypt,
  encryptStream,
  reencrypt,
  reencryptStream,
  rewrap,
  rewrapStream,
  transformStream,
} from "../../abe/index.js";
import type { Conversion } from "../conversion.js";
import { type ConvertOptions, convert, takesFileOrFolder } from "../convert.js";
import { pump } from "../io/pump.js";
import type { Source } from "../io/read.js";
import { loadStored } from "../io/stored.js";
import { type OutputOptions, openSink } from "../io/write.js";
import { required, streamOutput, writes } from "../options.js";
import { loadReader, type ReaderOptions, takesKeys, takesProxy } from "../reader.js";
import {
  audienceTerms,
  loadAudience,
  loadResealing,
  type RecipientOptions,
  type ResealOptions,
  takesRecipients,
} from "../recipients.js";

const RESEALERS = {
  rewrap: { whole: rewrap, stream: rewrapStream },
  reencrypt: { whole: reencrypt, stream: reencryptStream },
};

const REWRAP_WARNING = `
Warning: rewrap keeps the file key. Old readers who kept that key, or the old
header, can still read the file. To lock them out, use reencrypt.`;

async function seal(input: string, options: ConvertOptions & RecipientOptions): Promise<void> {
  const audience = await loadAudience(options);
  const { policy, also } = audience;
  const to = audience.to as AuthorityPublicKey;
  const plan: Conversion["plan"] = async (aad) => {
    const settings = { aad, also, armor: options.armor };
    return {
      whole: (bytes) => encrypt(to, policy, bytes, settings),
      stream: () => encryptStream(to, policy, settings),
    };
  };
  await convert(input, { verb: "encrypt", terms: audienceTerms(audience), hasOnePolicy: true, plan }, options);
}

async function reseal(
  verb: keyof typeof RESEALERS,
  input: string,
  options: ConvertOptions & ReaderOptions & ResealOptions,
): Promise<void> {
  const { keys, through } = await loadReader(options);
  const resealing = await loadResealing(options, keys);
  const { whole, stream } = RESEALERS[verb];
  const plan: Conversion["plan"] = async (aad, peek) => {
    const { recipients, armoured } = await peek();
    const { policy, ...audience } = resealing.audienceFor(recipients);
    const settings = { ...through, ...audience, aad, armor: options.armor ?? armoured };
    return { whole: (bytes) => whole(keys, bytes, policy, settings), stream: () => stream(keys, policy, settings) };
  };
  await convert(
    input,
    { verb, terms: resealing.terms, hasOnePolicy: !options.keepPolicy, canRepeat: resealing.staysOpen, plan },
    options,
  );
}

async function transform(input: string, options: OutputOptions & { key: string }): Promise<void> {
  const key = await loadStored(options.key, "TransformKey");
  const start = async ({ pieces }: Source) => ({ pieces, transform: transformStream(key) });
  await pump("transform", input, start, openSink(options, "ciphertext"), options);
}

export function addEncrypt(program: Command): void {
  const command = program.command("encrypt").description("encrypt a file or a folder to a policy").action(seal);
  const recipient = required("-r, --recipient <file>", "an authority's public key (repeatable)");
  takesRecipients(command, recipient, "who may open it; anyone can read this");
  takesFileOrFolder(command, "context that decryption must give again, such as the file's name");
  writes(
    command.option("-a, --armor", "write text, which survives e-mail"),
    streamOutput(),
    'abke encrypt -r ward.pub -p "nurse or doctor" -o record.abe record.pdf',
    "abke encrypt -r ward.pub -p nurse -r lab.pub -p analyst -o test.abe test.pdf",
    "abke encrypt -r ward.pub -p nurse --aad-name -o sealed records",
    'tar c scans | abke encrypt -r ward.pub -p "clearance >= 3" > scans.tar.abe',
  );
}

function addResealer(program: Command, verb: keyof typeof RESEALERS, description: string, aad: string): Command {
  const command = program
    .command(verb)
    .description(description)
    .action((input: string, options) => reseal(verb, input, options));
  const recipient = new Option("-r, --recipient <file>", "a public key to use in place of that inside -k (repeatable)");
  const keep = new Option("--keep-policy", "keep each file's own policy, in place of -p");
  takesRecipients(takesKeys(command), recipient, "the new policy")
    .addOption(keep.conflicts(["policy", "policyFile"]))
    .option("--drop-others", "let a file lose the recipients that -r does not name");
  takesFileOrFolder(command, aad)
    .option("-a, --armor", "write text (default: as the file was)")
    .option("--no-armor", "write bytes");
  return takesProxy(command);
}

export function addRewrap(program: Command): void {
  const aad = "the context that it was encrypted with; any other file is then refused";
  const command = addResealer(program, "rewrap", "give a file or a folder a new policy, under the same file key", aad);
  writes(
    command.addHelpText("after", REWRAP_WARNING),
    streamOutput(),
    'abke rewrap -k ward.key -p "doctor" -o record.abe --force record.abe',
    'abke rewrap -k ward.key -p "nurse or auditor" --aad-name -o sealed --force sealed',
  );
}

export function addReencrypt(program: Command): void {
  const description = "encrypt a file or a folder again, under a new file key";
  writes(
    addResealer(program, "reencrypt", description, "the context that it was encrypted with, which it keeps"),
    streamOutput(),
    'abke reencrypt -k ward.key -p "doctor" -o record.abe --force record.abe',
    "abke reencrypt -k old.key -r new.pub --keep-policy -o sealed --force sealed",
  );
}

export function addTransform(program: Command): void {
  const command = program
    .command("transform")
    .description("do a proxy's work on a file, for a retrieval key to finish")
    .argument("[file]", "the file to read, or standard input", "-")
    .addOption(required("-k, --key <file>", "a transform key"))
    .action(transform);
  writes(command, streamOutput(), "abke transform -k nurse.transform record.abe | abke decrypt -k nurse.retrieval");
}
