/** The commands, and what happens when one fails. */

import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { invalidArgument } from "../engine/errors.js";
import { checkArguments, refuseLostOptions } from "./arguments.js";
import { PolicyFault } from "./caret.js";
import { addAuthority } from "./commands/authority.js";
import { addDecrypt } from "./commands/decrypt.js";
import { addEncrypt, addReencrypt, addRewrap, addTransform } from "./commands/files.js";
import { addDelegate, addOutsource } from "./commands/holder.js";
import { addInspect } from "./commands/inspect.js";
import { addIdentity, addIssuer, addSecret } from "./commands/issuer.js";
import { addLock, addUnlock } from "./commands/lock.js";
import { addLogin } from "./commands/login.js";
import { addPolicy } from "./commands/policy.js";
import { addProxy, addServe } from "./commands/servers.js";
import { addWallet } from "./commands/wallet.js";
import { asFailure, EXIT, exitCodeOf } from "./failure.js";
import { note, toJson } from "./io/display.js";
import { releaseInputs } from "./io/in-use.js";
import { holdNamedPipes, waitForLateReaders } from "./io/named-pipes.js";
import { addPassphraseOptions, forgetPassphrases } from "./io/passphrases.js";
import { removeLeftovers } from "./io/scratch.js";

const GROUPS = {
  "Encryption:": [addAuthority, addEncrypt, addDecrypt, addRewrap, addReencrypt],
  "Decryption through a proxy:": [addProxy, addOutsource, addTransform],
  "Private login:": [addIssuer, addSecret, addIdentity, addServe, addLogin, addWallet],
  "For both:": [addDelegate, addInspect, addPolicy, addLock, addUnlock],
};

const EPILOGUE = `
Start here:
  abke authority create -o ward
  echo '["nurse"]' | abke authority issue -k ward.key -o nurse.key
  abke encrypt -r ward.pub -p "nurse or doctor" -o record.abe record.pdf
  abke decrypt -k nurse.key -o copy.pdf record.abe

Exit codes:
  0  done                          3  refused: the key does not fit
  1  a file or the system failed   4  a file is damaged, or of another kind
  2  bad arguments or policy       5  the network or the other side failed`;

function buildProgram(): Command {
  const { version } = createRequire(import.meta.url)("../../package.json");
  const program = new Command("abke")
    .description("Encryption to a policy, and private login, by attributes.")
    .version(version)
    // Otherwise a value such as `--aad -V` would print the version, in place of the output, and succeed.
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError() {} })
    .addHelpText("after", EPILOGUE);
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program);
  }
  addPassphraseOptions(program);
  return program.helpCommand(true);
}

function usageError({ message }: CommanderError): Error {
  const line = message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()).replace("\n(Did", " (Did");
  return invalidArgument(`${line.replace(/\.$/, "")}. See --help`);
}

/** Prints a failure, and returns its exit code. */
export function report(error: unknown, args: readonly string[]): number {
  if (error instanceof CommanderError && /^commander\.(help|version)/.test(error.code)) {
    return error.exitCode ? EXIT.usage : 0;
  }
  const failure = asFailure(error instanceof CommanderError ? usageError(error) : error);
  const { code, message, line, column, missing } = Object(failure);
  if (args.includes("--json")) note(toJson({ error: { code, message, line, column, missing } }));
  else note(`abke: ${message}`, ...(failure instanceof PolicyFault ? failure.excerpt : []));
  return exitCodeOf(failure);
}

/** Runs one command, and resolves to its exit code. */
export async function run(args: readonly string[]): Promise<number> {
  try {
    holdNamedPipes(args);
    checkArguments(args);
    const program = buildProgram();
    refuseLostOptions(program, args);
    await program.parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    return report(error, args);
  } finally {
    removeLeftovers();
    releaseInputs();
    forgetPassphrases();
    await waitForLateReaders();
  }
}
