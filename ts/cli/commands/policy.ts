import { type Command, Option } from "commander";
import { Authority, type EncryptionCost, Policy, type Schema, type Values } from "../../abe/index.js";
import { AbkeError } from "../../engine/errors.js";
import { Issuer, IssuerPublicKey, type LoginCost } from "../../index.js";
import { PolicyFault } from "../caret.js";
import { about, EXIT, exitCodeOf } from "../failure.js";
import { formatBytes, show, table } from "../io/display.js";
import { withProgress } from "../io/progress.js";
import { nameOf, readJson } from "../io/read.js";
import { type Loaded, loadStored } from "../io/stored.js";
import { circuitOption, finish, type PolicyOptions, readCircuits, readPolicy, takesPolicy } from "../options.js";

interface Options extends PolicyOptions {
  publicKey?: string;
  schema?: string;
  circuit?: string[];
  json?: boolean;
}

/** A policy, and what it is checked against. */
interface Subject {
  text: string;
  key: Loaded<"AuthorityPublicKey" | "IssuerPublicKey"> | undefined;
  schema: Schema | undefined;
  circuits: Record<string, string> | undefined;
}

type Impossible = { impossible: string };
type Costs = { encryption?: EncryptionCost | Impossible; login?: LoginCost | Impossible };
type Verdict = { file: string; passes: boolean; missing: string[] };

/** With a public key, the cost for its use. Otherwise for both uses, under keys that are made to be thrown away. */
async function costsOf({ text, key, schema, circuits }: Subject): Promise<Costs> {
  if (key instanceof IssuerPublicKey) return { login: await key.cost(text, { circuits }) };
  if (key) return { encryption: await key.cost(text) };

  const encryption = async (): Promise<EncryptionCost> => (await Authority.create({ schema })).publicKey.cost(text);
  if (!schema) return { encryption: await encryption() };
  const login = async (): Promise<LoginCost> =>
    (await Issuer.create({ name: "issuer", schema })).publicKey.cost(text, { circuits });

  const refusals: AbkeError[] = [];
  function impossible(error: unknown): Impossible {
    if (!(error instanceof AbkeError) || exitCodeOf(error) !== EXIT.usage) throw error;
    refusals.push(error);
    return { impossible: error.message };
  }
  const costs = { encryption: await encryption().catch(impossible), login: await login().catch(impossible) };
  if (refusals.length === 2) throw refusals[1];
  return costs;
}

async function judge(policy: Policy, file: string): Promise<Verdict> {
  const values = await readJson<Values<Schema>>(file);
  const { satisfied, missing } = await about(nameOf(file), () => policy.explain(values));
  return { file, passes: satisfied, missing };
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

function describeCost(cost: EncryptionCost | LoginCost | Impossible): string {
  if ("impossible" in cost) return `not possible. ${cost.impossible}`;
  if ("rows" in cost) return `${count(cost.rows, "row")}, in a header of ${formatBytes(cost.headerBytes)}`;
  return `${count(cost.inputBits, "input bit")}, ${count(cost.andGates, "AND gate")}`;
}

function describeVerdict({ passes, missing }: Verdict): string {
  return passes ? "passes" : `fails${missing.length ? `; not met: ${missing.join("; ")}` : ""}`;
}

async function check(words: string[], options: Options): Promise<void> {
  const given = options.policy !== undefined || options.policyFile !== undefined;
  const text = await readPolicy(given ? options : { policy: words[0] });
  const key =
    options.publicKey === undefined
      ? undefined
      : await loadStored(options.publicKey, "AuthorityPublicKey", "IssuerPublicKey");
  const schema = options.schema === undefined ? key?.schema : await readJson<Schema>(options.schema);
  const circuits = await readCircuits(options.circuit);

  const pointAtFault = (error: AbkeError): never => {
    throw error.line && error.column ? new PolicyFault(error, text) : error;
  };
  const policy = await Policy.parse(text, schema, { circuits }).catch(pointAtFault);
  const costs = await withProgress("Compiling", () => costsOf({ text, key, schema, circuits })).catch(pointAtFault);
  const holders: Verdict[] = [];
  for (const file of words.slice(given ? 0 : 1)) holders.push(await judge(policy, file));

  const lines = table([
    ["policy", String(policy)],
    ...Object.entries(costs).map(([use, cost]) => [use, describeCost(cost)] as const),
    ...holders.map((holder) => [nameOf(holder.file), describeVerdict(holder)] as const),
  ]);
  await show(options, { policy: String(policy), ...costs, holders }, lines);
}

export function addPolicy(program: Command): void {
  const command = program
    .command("policy")
    .description("try out a policy")
    .command("check")
    .description("check a policy, and show its cost and who would pass")
    .usage("[options] <policy> [values...]")
    .argument("[values...]", "the policy, unless -p or -P gives it, then a JSON file of values for each holder")
    .addOption(new Option("-r, --public-key <file>", "an authority's or an issuer's public key").conflicts("schema"))
    .option("--schema <file>", "a schema as JSON, in place of a key")
    .addOption(circuitOption())
    .action(check);
  finish(
    takesPolicy(command, "the policy"),
    'abke policy check -r ward.pub "nurse and clearance >= 3" nurse.json porter.json',
    "abke policy check --schema gov.json -P policy.txt",
  );
}
