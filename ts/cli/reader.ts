/** The options of every command that opens an encrypted file: its keys, and a proxy. */

import { type Command, Option } from "commander";
import { type DecryptionKey, type DecryptOptions, RetrievalKey, TransformKey } from "../abe/index.js";
import { type AbkeError, invalidArgument } from "../engine/errors.js";
import { warn } from "./io/display.js";
import { loadEach } from "./io/stored.js";
import { collect, readAuthorization, seconds } from "./options.js";

export interface ReaderOptions {
  key: string[];
  proxy?: string;
  fallback?: boolean;
  tokenFile?: string;
  timeout?: number;
  json?: boolean;
}

export interface Reader {
  keys: DecryptionKey[];
  /** To spread into the library's options. */
  through: Pick<DecryptOptions, "timeout" | "headers" | "fallback"> & { proxy?: string };
}

export function takesKeys(command: Command): Command {
  const key = new Option("-k, --key <file>", "a holder's or an authority's key (repeatable: any may fit)");
  return command.addOption(key.argParser(collect).makeOptionMandatory());
}

export function takesProxy(command: Command): Command {
  return command
    .option("--proxy <url>", "let this proxy do the pairings")
    .option("--token-file <file>", "holds the proxy's bearer token")
    .option("--timeout <seconds>", "how long to wait for a server (default: 30)", seconds)
    .option("--fallback", "if the proxy fails, do its work here");
}

/** Joins each transform key to the retrieval key of its authority. A retrieval key that is left over is a mediated key. */
async function loadKeys(paths: string[]): Promise<DecryptionKey[]> {
  const loaded = await loadEach(paths, "SecretKey", "Authority", "RetrievalKey", "TransformKey");
  const keys: DecryptionKey[] = loaded.filter((key) => !(key instanceof TransformKey)) as DecryptionKey[];
  for (const transformKey of loaded.filter((key) => key instanceof TransformKey)) {
    const index = keys.findIndex((key) => key instanceof RetrievalKey && key.authority === transformKey.authority);
    if (index < 0)
      throw invalidArgument("Give -k one key that can decrypt or, with --proxy, both halves that outsource wrote");
    keys[index] = { transformKey, retrievalKey: keys[index] as RetrievalKey };
  }
  return keys;
}

/** Says once why the proxy was passed over. */
function fallbackWithWarning(options: ReaderOptions): (error: AbkeError) => boolean {
  let warned = false;
  return ({ message }) => {
    if (!warned) warn(options, `${message}. Working without the proxy`);
    warned = true;
    return true;
  };
}

/** `timesMore` says that `--timeout` has a use beside the proxy. */
export async function loadReader(options: ReaderOptions, { timesMore = false } = {}): Promise<Reader> {
  const { proxy, timeout, tokenFile } = options;
  if (proxy === undefined && options.fallback) throw invalidArgument("--fallback needs --proxy");
  // A script may pass these to every call and choose the proxy apart, so this is no error.
  if (proxy === undefined && (tokenFile !== undefined || (timeout !== undefined && !timesMore))) {
    warn(options, "--token-file and --timeout have no effect without --proxy");
  }
  const keys = await loadKeys(options.key);
  const authorization = await readAuthorization(tokenFile);
  if (proxy === undefined) return { keys, through: {} };
  const headers = authorization === undefined ? undefined : { authorization };
  const fallback = options.fallback ? { fallback: fallbackWithWarning(options) } : {};
  return { keys, through: { proxy, timeout, headers, ...fallback } };
}

export function authorityOf(key: DecryptionKey): string {
  if ("retrievalKey" in key) return key.retrievalKey.authority;
  return "authority" in key ? key.authority : key.id;
}
