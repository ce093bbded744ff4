/** The options that several commands share. */

import { type Command, InvalidArgumentError, Option } from "commander";
import { invalidArgument } from "../engine/errors.js";
import { type CurveName, DEFAULT_CURVE } from "../engine/modules.js";
import { MAX_BYTES, readText, readToken } from "./io/read.js";

/** For an option that may be repeated. `refuseLostOptions` refuses a second use of any other. */
export function collect(value: string, previous: string[] = []): string[] {
  previous.push(value);
  return previous;
}

export function wholeNumber(value: string): number {
  if (/^\d{1,9}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number.");
}

/** Seconds on the command line are milliseconds in the library. */
export function seconds(value: string): number {
  if (/^\d{1,6}(\.\d+)?$/.test(value)) return Math.ceil(Number(value) * 1000);
  throw new InvalidArgumentError("Give a number of seconds, such as 30 or 0.5.");
}

export function required(flags: string, description: string): Option {
  return new Option(flags, description).makeOptionMandatory();
}

export function curveChoice(curves: readonly CurveName[]): Option {
  return new Option("--curve <curve>", "the curve").choices(curves).default(DEFAULT_CURVE);
}

/** Ends a command's options with `--json`, and its help with examples. */
export function finish(command: Command, ...examples: string[]): Command {
  return command
    .option("--json", "print results and errors as JSON")
    .addHelpText("after", `\nExample${examples.length > 1 ? "s" : ""}:\n  ${examples.join("\n  ")}`);
}

/** `finish` for a command that writes. */
export function writes(command: Command, output: Option, ...examples: string[]): Command {
  return finish(command.addOption(output).option("-f, --force", "replace a file that exists"), ...examples);
}

/** The `-o` of a command that makes a secret. Such a command gets the options that lock it. */
export class SecretOutput extends Option {
  override mandatory = true;
}

export function pairOutput(): Option {
  return new SecretOutput("-o, --output <name>", "writes <name>.key and <name>.pub");
}

export function secretOutput(): Option {
  return new SecretOutput("-o, --output <file>", 'where to write it, with mode 0600, or "-" for standard output');
}

export function streamOutput(): Option {
  return new Option("-o, --output <file>", "where to write the result").default("-", "standard output");
}

export interface PolicyOptions {
  policy?: string;
  policyFile?: string;
}

export function takesPolicy(command: Command, description: string): Command {
  return command
    .addOption(new Option("-p, --policy <text>", description).conflicts("policyFile"))
    .option("-P, --policy-file <file>", "read the policy from a file");
}

export async function readPolicy({ policy, policyFile }: PolicyOptions): Promise<string> {
  if (policyFile !== undefined) return readText(policyFile, MAX_BYTES.policy);
  if (policy !== undefined) return policy;
  throw invalidArgument('Give a policy with -p, as in -p "nurse or doctor", or with --policy-file');
}

export function circuitOption(): Option {
  return new Option("--circuit <name=file>", "a Bristol Fashion circuit for the policy (repeatable)").argParser(
    collect,
  );
}

export async function readCircuits(given: string[] | undefined): Promise<Record<string, string> | undefined> {
  const circuits = new Map<string, string>();
  for (const argument of given ?? []) {
    const [, name, path] = /^([^=]+)=(.+)$/s.exec(argument) ?? [];
    if (!name || !path) throw invalidArgument("--circuit takes a name and a file, as in aes_128=aes_128.txt");
    if (circuits.has(name)) throw invalidArgument(`--circuit gives "${name}" twice`);
    circuits.set(name, await readText(path, MAX_BYTES.circuit));
  }
  return given && Object.fromEntries(circuits);
}

/** The value of the `Authorization` header that a token file stands for. */
export async function readAuthorization(tokenFile: string | undefined): Promise<string | undefined> {
  return tokenFile === undefined ? undefined : `Bearer ${await readToken(tokenFile)}`;
}
