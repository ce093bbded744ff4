import { randomBytes } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { type Command, Option } from "commander";
import { Authority, type AuthorityOptions, type Schema, type SecretKey, type Values } from "../../abe/index.js";
import { GOALS } from "../../abe/suite.js";
import { invalidArgument } from "../../engine/errors.js";
import { ENCRYPTION_SCHEMES } from "../../engine/generated/registry.js";
import { CURVE_NAMES } from "../../engine/modules.js";
import { note } from "../io/display.js";
import { allowReplacing, isSameFile, statOf } from "../io/in-use.js";
import { secretWriter } from "../io/passphrases.js";
import { withProgress } from "../io/progress.js";
import { MAX_BYTES, readJson, readText, readToken } from "../io/read.js";
import { loadStored, saveKeyPair, saveSecret } from "../io/stored.js";
import { type OutputOptions, openAll, stemOf, summarise } from "../io/write.js";
import { KEY_SUFFIX, TOKEN_SUFFIX } from "../key-folder.js";
import { curveChoice, pairOutput, required, secretOutput, wholeNumber, writes } from "../options.js";

type CreateOptions = OutputOptions & Omit<AuthorityOptions, "schema"> & { schema?: string };

type IssueOptions = OutputOptions & { key: string; mediate?: string; tokenFile?: string };

interface AmendOptions extends OutputOptions {
  key: string;
  add?: string;
  require?: string;
  requireFile?: string;
  dropRequire?: boolean;
  revision?: number;
}

const TOKEN_BYTES = 32;

async function create(options: CreateOptions): Promise<void> {
  const { scheme, curve, optimize } = options;
  const schema = options.schema === undefined ? undefined : await readJson<Schema>(options.schema);
  await saveKeyPair(options, () => Authority.create({ schema, scheme, curve, optimize }));
}

/** Splits the key at once. The holder never has the whole of it, so the proxy can take its half away. */
async function saveMediated(folder: string, options: IssueOptions, make: () => Promise<SecretKey>): Promise<void> {
  const stem = stemOf(options, [".retrieval", TOKEN_SUFFIX]);
  const atProxy = join(folder, basename(stem));
  if (isSameFile(statOf(folder), statOf(dirname(stem)))) {
    throw invalidArgument("The two halves together are the whole key. Give -o a name outside the proxy's folder");
  }
  const given = options.tokenFile === undefined ? undefined : await readToken(options.tokenFile);
  const token = `${given ?? randomBytes(TOKEN_BYTES).toString("base64url")}\n`;
  const paths = [
    `${stem}.retrieval`,
    atProxy + KEY_SUFFIX,
    atProxy + TOKEN_SUFFIX,
    ...(given ? [] : [stem + TOKEN_SUFFIX]),
  ];
  const write = openAll(
    options,
    paths.map((path) => ({ path, secret: true })),
  );
  const textOf = await secretWriter();
  const key = await withProgress("Making keys", make);
  const halves = await key.outsource();
  const [retrievalKey, transformKey, , tokenFile = options.tokenFile] = await write(
    await textOf(halves.retrievalKey),
    halves.transformKey.toText(),
    token,
    token,
  );
  const line = `Give the holder ${retrievalKey} and ${tokenFile}. To withdraw the key, delete ${transformKey}.`;
  await summarise(
    options,
    { retrievalKey, tokenFile, transformKey, authority: key.authority, values: key.values },
    line,
  );
}

async function issue(path: string, options: IssueOptions): Promise<void> {
  const { mediate, tokenFile } = options;
  if (mediate === undefined && tokenFile !== undefined) throw invalidArgument("--token-file needs --mediate");
  const authority = await loadStored(options.key, "Authority");
  const values = await readJson<Values<Schema>>(path);
  const make = (): Promise<SecretKey> => authority.issue(values);
  await (mediate === undefined ? saveSecret(options, make) : saveMediated(mediate, options, make));
}

async function amend(options: AmendOptions): Promise<void> {
  const { requireFile, revision, dropRequire } = options;
  const authority = await loadStored(options.key, "Authority");
  allowReplacing(options.key);
  const add = options.add === undefined ? undefined : await readJson<Schema>(options.add);
  const clause = requireFile === undefined ? options.require : await readText(requireFile, MAX_BYTES.policy);
  const require = dropRequire ? null : clause;
  if ([add, require, revision].every((change) => change === undefined)) {
    throw invalidArgument("Say what to change, with --add, --require, --drop-require or --revision");
  }
  await saveKeyPair(options, () => authority.amend({ add, require, revision }), "as read");
  const old = authority.publicKey.require;
  if (old !== undefined && require !== undefined && !options.json) note(`The clause that it replaces was: ${old}`);
}

export function addAuthority(program: Command): void {
  const authority = program.command("authority").description("make and amend an authority, and issue decryption keys");

  const creating = authority
    .command("create")
    .description("make an authority's secret key and public key")
    .option("--schema <file>", 'the fields as JSON, such as { "nurse": "flag" }; without it, any name will do')
    .addOption(new Option("--scheme <scheme>", "the encryption scheme").choices(ENCRYPTION_SCHEMES).default("ac17-lu"))
    .addOption(curveChoice(CURVE_NAMES))
    .addOption(new Option("--optimize <goal>", "what should be fastest").choices(GOALS).default("encrypt"))
    .action(create);
  writes(creating, pairOutput(), "abke authority create -o ward --schema ward.json");

  const issuing = authority
    .command("issue")
    .description("make a decryption key for a holder")
    .argument("[values]", 'a JSON file, such as { "nurse": true, "clearance": 4 } or ["nurse"]', "-")
    .addOption(required("-k, --key <file>", "the authority's secret key"))
    .option("--mediate <folder>", "split the key, and put its other half in this folder of a proxy's keys")
    .option("--token-file <file>", "with --mediate, the token that this holder has already")
    .action(issue);
  writes(issuing, secretOutput(), "abke authority issue -k ward.key -o nurse.key nurse.json");

  const clause = new Option("--require <policy>", "the clause that every new file gets; it replaces the old one");
  const amending = authority
    .command("amend")
    .description("add fields or values, or set the clause that every new file gets")
    .addOption(required("-k, --key <file>", "the authority's secret key"))
    .option("--add <file>", 'only what is new, as JSON, such as { "legal": "flag" }')
    .addOption(clause.conflicts(["requireFile", "dropRequire"]))
    .addOption(new Option("--require-file <file>", "read that clause from a file").conflicts("dropRequire"))
    .option("--drop-require", "remove the clause")
    .option("--revision <number>", "after a restored backup, a number above every published one", wholeNumber)
    .action(amend);
  writes(
    amending,
    pairOutput(),
    "abke authority amend -k ward.key -o ward --force --add new.json",
    'abke authority amend -k ward.key -o ward --force --require "staff not in (17, 230)"',
  );
}
