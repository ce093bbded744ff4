import { basename } from "node:path";
import { type Command, Option } from "commander";
import type { Schema, Values } from "../../abe/index.js";
import { invalidArgument } from "../../engine/errors.js";
import { LOGIN_CURVES, LOGIN_SCHEMES } from "../../engine/generated/registry.js";
import {
  type CredentialLink,
  HolderSecret,
  Issuer,
  type IssuerOptions,
  MemoryLedger,
  ServerIdentity,
} from "../../index.js";
import { FileLedger } from "../../server/login/file-ledger.js";
import { about } from "../failure.js";
import { note, warn } from "../io/display.js";
import { nameOf, readJson } from "../io/read.js";
import { loadStored, readStored, saveKeyPair, saveSecret } from "../io/stored.js";
import { refuseUnusableName } from "../io/windows.js";
import type { OutputOptions } from "../io/write.js";
import { curveChoice, pairOutput, required, secretOutput, writes } from "../options.js";
import { addRevoke } from "./revoke.js";

type CreateOptions = OutputOptions &
  Pick<IssuerOptions, "scheme" | "curve" | "pseudonyms" | "revocable"> & { schema: string; name?: string };
type IssueOptions = OutputOptions & {
  key: string;
  expires?: string;
  link?: string;
  ledger?: string;
  holderSecret?: string;
};

async function create(options: CreateOptions): Promise<void> {
  const { scheme, curve, pseudonyms, revocable, name = basename(options.output).replace(/\.(key|pub)$/, "") } = options;
  const schema = await readJson<Schema>(options.schema);
  // Making a key records nothing, so the ledger that counts is the one that `issue` is given.
  const ledger = new MemoryLedger();
  await saveKeyPair(options, () => Issuer.create({ name, schema, scheme, curve, pseudonyms, revocable, ledger }));
}

function checkAgainstKey(options: IssueOptions, { publicKey: { pseudonyms, revocable } }: Issuer): void {
  if (pseudonyms && options.holderSecret === undefined) {
    throw invalidArgument("This key has pseudonyms, so it needs --holder-secret, the same file at each renewal");
  }
  if (!pseudonyms && options.holderSecret !== undefined) {
    throw invalidArgument("This key has no pseudonyms, so leave out --holder-secret");
  }
  if (pseudonyms || revocable) {
    if (options.ledger === undefined) throw invalidArgument("This key needs --ledger, always with the same folder");
  } else if (options.link === undefined && options.ledger !== undefined) {
    // A script may pass its one ledger to every call, so this is no error. It may also have forgotten the link.
    warn(options, "--ledger has no effect without --link, and this credential is not linked");
  }
}

async function issue(path: string, options: IssueOptions): Promise<void> {
  if (options.link !== undefined && options.ledger === undefined) {
    throw invalidArgument("--link needs --ledger, a folder that remembers each link, so that none is issued twice");
  }
  if (options.ledger !== undefined) refuseUnusableName(options.ledger);
  const ledger = options.ledger === undefined ? undefined : new FileLedger(options.ledger);
  const stored = await readStored(options.key);
  const issuer = await about(nameOf(options.key), () => Issuer.from(stored, { ledger }));
  checkAgainstKey(options, issuer);
  const holderSecret =
    options.holderSecret === undefined ? undefined : await loadStored(options.holderSecret, "HolderSecret");
  const values = await readJson<Values<Schema>>(path);
  const link = options.link === undefined ? undefined : await readJson<CredentialLink>(options.link);
  let revocationId: number | undefined;
  await saveSecret(options, async () => {
    const credential = await issuer.issue(values, { expires: options.expires, link, holderSecret });
    revocationId = credential.revocationId;
    return credential;
  });
  if (revocationId !== undefined && !options.json)
    note(`Its revocation id is ${revocationId}. Record it with this key.`);
}

export function addIssuer(program: Command): void {
  const issuer = program.command("issuer").description("make an issuer, and issue or revoke login credentials");

  const creating = issuer
    .command("create")
    .description("make an issuer's secret key and public key")
    .addOption(required("--schema <file>", 'the fields as JSON, such as { "born": "date" }'))
    .option("--name <name>", "the name that visitors see (default: the output's)")
    .addOption(new Option("--scheme <scheme>", "the login scheme").choices(LOGIN_SCHEMES).default("elh"))
    .addOption(curveChoice(LOGIN_CURVES))
    .option("--pseudonyms", "let its credentials show a lasting pseudonym at each site")
    .option("--revocable", "give each credential an id, by which it can be revoked")
    .action(create);
  writes(creating, pairOutput(), "abke issuer create -o gov --schema gov.json");

  const issuing = issuer
    .command("issue")
    .description("make a credential for a holder")
    .argument("[values]", 'a JSON file, such as { "born": "1990-04-01" }', "-")
    .addOption(required("-k, --key <file>", "the issuer's secret key"))
    .option("--expires <day>", "the last valid UTC day, as YYYY-MM-DD (default: one year on)")
    .option("--link <file>", "JSON with federation, subject and epoch, for policies that span issuers")
    .option("--ledger <folder>", "where links and revocation ids are remembered; always use the same one")
    .option("--holder-secret <file>", "the holder's secret, if the key has pseudonyms")
    .action(issue);
  writes(issuing, secretOutput(), "abke issuer issue -k gov.key -o jo.cred --expires 2040-12-31 jo.json");
  addRevoke(issuer);
}

export function addSecret(program: Command): void {
  const creating = program
    .command("secret")
    .description("make the secret that a holder's pseudonyms come from")
    .command("create")
    .description("make a holder's secret, which every renewal needs")
    .action((options: OutputOptions) => saveSecret(options, () => HolderSecret.create()));
  writes(creating, secretOutput(), "abke secret create -o jo.secret");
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
