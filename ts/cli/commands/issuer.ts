import { basename } from "node:path";
import { type Command, Option } from "commander";
import type { Schema, Values } from "../../abe/index.js";
import { invalidArgument } from "../../engine/errors.js";
import { LOGIN_CURVES, LOGIN_SCHEMES } from "../../engine/generated/registry.js";
import { type CredentialLink, Issuer, type IssuerOptions, ServerIdentity } from "../../index.js";
import { FileLedger } from "../../server/login/file-ledger.js";
import { about } from "../failure.js";
import { warn } from "../io/display.js";
import { nameOf, readJson } from "../io/read.js";
import { readStored, saveKeyPair, saveSecret } from "../io/stored.js";
import type { OutputOptions } from "../io/write.js";
import { curveChoice, pairOutput, required, secretOutput, writes } from "../options.js";

type CreateOptions = OutputOptions & Pick<IssuerOptions, "scheme" | "curve"> & { schema: string; name?: string };
type IssueOptions = OutputOptions & { key: string; expires?: string; link?: string; ledger?: string };

async function create(options: CreateOptions): Promise<void> {
  const { scheme, curve, name = basename(options.output).replace(/\.(key|pub)$/, "") } = options;
  const schema = await readJson<Schema>(options.schema);
  await saveKeyPair(options, () => Issuer.create({ name, schema, scheme, curve }));
}

async function issue(path: string, options: IssueOptions): Promise<void> {
  if (options.link !== undefined && options.ledger === undefined) {
    throw invalidArgument("--link needs --ledger, a folder that remembers each link, so that none is issued twice");
  }
  // A script may pass its one ledger to every call, so this is no error. It may also have forgotten the link.
  if (options.link === undefined && options.ledger !== undefined) {
    warn(options, "--ledger has no effect without --link, and this credential is not linked");
  }
  const ledger = options.ledger === undefined ? undefined : new FileLedger(options.ledger);
  const stored = await readStored(options.key);
  const issuer = await about(nameOf(options.key), () => Issuer.from(stored, { ledger }));
  const values = await readJson<Values<Schema>>(path);
  const link = options.link === undefined ? undefined : await readJson<CredentialLink>(options.link);
  await saveSecret(options, () => issuer.issue(values, { expires: options.expires, link }));
}

export function addIssuer(program: Command): void {
  const issuer = program.command("issuer").description("make an issuer, and issue login credentials");

  const creating = issuer
    .command("create")
    .description("make an issuer's secret key and public key")
    .addOption(required("--schema <file>", 'the fields as JSON, such as { "born": "date" }'))
    .option("--name <name>", "the name that visitors see (default: the output's)")
    .addOption(new Option("--scheme <scheme>", "the login scheme").choices(LOGIN_SCHEMES).default("elh"))
    .addOption(curveChoice(LOGIN_CURVES))
    .action(create);
  writes(creating, pairOutput(), "abke issuer create -o gov --schema gov.json");

  const issuing = issuer
    .command("issue")
    .description("make a credential for a holder")
    .argument("[values]", 'a JSON file, such as { "born": "1990-04-01" }', "-")
    .addOption(required("-k, --key <file>", "the issuer's secret key"))
    .option("--expires <day>", "the last valid UTC day, as YYYY-MM-DD (default: one year on)")
    .option("--link <file>", "JSON with federation, subject and epoch, for policies that span issuers")
    .option("--ledger <folder>", "where links are remembered; always use the same one")
    .action(issue);
  writes(issuing, secretOutput(), "abke issuer issue -k gov.key -o jo.cred --expires 2040-12-31 jo.json");
}

export function addIdentity(program: Command): void {
  const creating = program
    .command("identity")
    .description("make a key by which clients know a login server")
    .command("create")
    .description("make a server's identity, and the public key that clients pin")
    .action((options: OutputOptions) => saveKeyPair(options, () => ServerIdentity.create()));
  writes(creating, pairOutput(), "abke identity create -o chat");
}
