import { type Command, Option } from "commander";
import { Authority, type AuthorityOptions, type Schema, type Values } from "../../abe/index.js";
import { GOALS } from "../../abe/suite.js";
import { ENCRYPTION_SCHEMES } from "../../engine/generated/registry.js";
import { CURVE_NAMES } from "../../engine/modules.js";
import { readJson } from "../io/read.js";
import { loadStored, saveKeyPair, saveSecret } from "../io/stored.js";
import type { OutputOptions } from "../io/write.js";
import { curveChoice, pairOutput, required, secretOutput, writes } from "../options.js";

type CreateOptions = OutputOptions & Omit<AuthorityOptions, "schema"> & { schema?: string };

async function create(options: CreateOptions): Promise<void> {
  const { scheme, curve, optimize } = options;
  const schema = options.schema === undefined ? undefined : await readJson<Schema>(options.schema);
  await saveKeyPair(options, () => Authority.create({ schema, scheme, curve, optimize }));
}

async function issue(path: string, options: OutputOptions & { key: string }): Promise<void> {
  const authority = await loadStored(options.key, "Authority");
  const values = await readJson<Values<Schema>>(path);
  await saveSecret(options, () => authority.issue(values));
}

export function addAuthority(program: Command): void {
  const authority = program.command("authority").description("make an authority, and issue decryption keys");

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
    .action(issue);
  writes(issuing, secretOutput(), "abke authority issue -k ward.key -o nurse.key nurse.json");
}
