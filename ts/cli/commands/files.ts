/** The commands that stream a file. */

import { type Command, Option } from "commander";
import {
  Authority,
  type DecryptionKey,
  decryptStream,
  encryptStream,
  fetchFileStream,
  RetrievalKey,
  rewrapStream,
  TransformKey,
  transformStream,
} from "../../abe/index.js";
import { invalidArgument } from "../../engine/errors.js";
import { warn } from "../io/display.js";
import { withProgress } from "../io/progress.js";
import { conclude, drain, pump } from "../io/pump.js";
import { loadEach, loadStored } from "../io/stored.js";
import { type OutputOptions, openSink } from "../io/write.js";
import {
  collect,
  type PolicyOptions,
  readAuthorization,
  readPolicy,
  required,
  seconds,
  streamOutput,
  takesPolicy,
  writes,
} from "../options.js";

const INPUT = ["[file]", "the file to read, or standard input", "-"] as const;

interface DecryptOptions extends OutputOptions {
  key: string[];
  aad?: string;
  proxy?: string;
  fetch?: string;
  tokenFile?: string;
  timeout?: number;
}

async function encrypt(
  input: string,
  options: OutputOptions & PolicyOptions & { recipient: string; aad?: string },
): Promise<void> {
  const policy = await readPolicy(options);
  const publicKey = await loadStored(options.recipient, "AuthorityPublicKey");
  const sink = openSink(options, "ciphertext");
  await pump("Encrypting", input, () => encryptStream(publicKey, policy, { aad: options.aad }), sink, options);
}

async function decryptionKey(paths: string[]): Promise<DecryptionKey> {
  const keys = await loadEach(paths, "SecretKey", "Authority", "RetrievalKey", "TransformKey");
  const [only] = keys;
  if (only && keys.length === 1 && !(only instanceof TransformKey)) return only;
  const transformKey = keys.find((key) => key instanceof TransformKey);
  const retrievalKey = keys.find((key) => key instanceof RetrievalKey);
  if (transformKey && retrievalKey && keys.length === 2) return { transformKey, retrievalKey };
  throw invalidArgument("Give -k one key that can decrypt or, with --proxy, both halves that outsource wrote");
}

async function decrypt(input: string, options: DecryptOptions): Promise<void> {
  const { aad, proxy, timeout, fetch: name } = options;
  // A script may pass these to every call and choose the proxy apart, so this is no error.
  if (proxy === undefined && (options.tokenFile !== undefined || timeout !== undefined)) {
    warn(options, "--token-file and --timeout have no effect without --proxy");
  }
  const key = await decryptionKey(options.key);
  const authorization = await readAuthorization(options.tokenFile);
  const headers = authorization === undefined ? undefined : { authorization };
  const settings = proxy === undefined ? { aad } : { aad, timeout, headers };
  const sink = openSink(options, "secret");
  if (name === undefined) {
    return pump("Decrypting", input, () => decryptStream(key, { ...settings, proxy }), sink, options);
  }

  if (proxy === undefined || input !== "-" || key instanceof Authority || key instanceof RetrievalKey) {
    throw invalidArgument("--fetch needs --proxy and a holder's key, and takes the place of the input file");
  }
  const progress = { bytes: 0 };
  const stream = fetchFileStream(key, name, { ...settings, proxy });
  await withProgress("Fetching", () => drain(stream, sink, progress), progress);
  await conclude(sink, options, progress);
}

async function rewrap(
  input: string,
  options: OutputOptions & PolicyOptions & { key: string; aad?: string },
): Promise<void> {
  const policy = await readPolicy(options);
  const key = await loadStored(options.key, "SecretKey", "Authority");
  const sink = openSink(options, "ciphertext");
  await pump("Rewrapping", input, () => rewrapStream(key, policy, { aad: options.aad }), sink, options);
}

async function transform(input: string, options: OutputOptions & { key: string }): Promise<void> {
  const key = await loadStored(options.key, "TransformKey");
  await pump("Transforming", input, () => transformStream(key), openSink(options, "ciphertext"), options);
}

export function addEncrypt(program: Command): void {
  const command = program
    .command("encrypt")
    .description("encrypt a file to a policy")
    .argument(...INPUT)
    .addOption(required("-r, --recipient <file>", "the authority's public key"))
    .action(encrypt);
  takesPolicy(command, "who may open it; anyone can read this");
  command.option("--aad <text>", "context that decryption must give again, such as the file's name");
  writes(
    command,
    streamOutput(),
    'abke encrypt -r ward.pub -p "nurse or doctor" -o record.abe record.pdf',
    'tar c scans | abke encrypt -r ward.pub -p "clearance >= 3" > scans.tar.abe',
  );
}

export function addDecrypt(program: Command): void {
  const key = new Option("-k, --key <file>", "a holder's or an authority's key; repeat it for the halves of one");
  const command = program
    .command("decrypt")
    .description("open an encrypted file")
    .argument(...INPUT)
    .addOption(key.argParser(collect).makeOptionMandatory())
    .option("--aad <text>", "the context that it was encrypted with")
    .option("--proxy <url>", "let this proxy do the pairings")
    .option("--fetch <name>", "get the file of this name from the proxy")
    .option("--token-file <file>", "holds the proxy's bearer token")
    .option("--timeout <seconds>", "how long to wait for the proxy (default: 30)", seconds)
    .action(decrypt);
  writes(
    command,
    streamOutput(),
    "abke decrypt -k nurse.key -o record.pdf record.abe",
    "abke decrypt -k nurse.key --proxy http://127.0.0.1:8081 -o record.pdf record.abe",
  );
}

export function addRewrap(program: Command): void {
  const command = program
    .command("rewrap")
    .description("give an encrypted file a new policy")
    .argument(...INPUT)
    .addOption(required("-k, --key <file>", "a key that opens the file, or its authority's"))
    .action(rewrap);
  takesPolicy(command, "the new policy");
  command.option("--aad <text>", "the context that it was encrypted with; any other file is then refused");
  writes(command, streamOutput(), 'abke rewrap -k ward.key -p "doctor" -o record.abe --force record.abe');
}

export function addTransform(program: Command): void {
  const command = program
    .command("transform")
    .description("do a proxy's work on a file, for a retrieval key to finish")
    .argument(...INPUT)
    .addOption(required("-k, --key <file>", "a transform key"))
    .action(transform);
  writes(command, streamOutput(), "abke transform -k nurse.transform record.abe | abke decrypt -k nurse.retrieval");
}
