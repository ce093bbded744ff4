/** Checks on the arguments that hold for every command. */

import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { invalidArgument } from "../engine/errors.js";
import { collect } from "./options.js";

/**
 * Node turns each byte that is not UTF-8 into U+FFFD, so two different arguments would read the same. Only the
 * original bytes can show that a U+FFFD was meant. Linux keeps them, but `npx` and its kin have replaced them already.
 */
function bytesWereUtf8(): boolean {
  try {
    return !process.env.npm_config_user_agent && isUtf8(readFileSync("/proc/self/cmdline"));
  } catch {
    return false;
  }
}

/** No message here quotes an argument, since it could be a secret, and others read logs. */
export function checkArguments(args: readonly string[]): void {
  if (args.some((argument) => argument.includes("-----BEGIN"))) {
    throw invalidArgument(
      'An argument holds a key, where other users can see it. Name its file, or "-" for standard input',
    );
  }
  const replaced = args.findIndex((argument) => argument.includes("\ufffd"));
  if (replaced >= 0 && !bytesWereUtf8()) {
    throw invalidArgument(
      `Argument ${replaced + 1} is not UTF-8, or has U+FFFD where other bytes once stood. ` +
        "Set the terminal to UTF-8, or rename the file",
    );
  }
}

/**
 * Commander keeps only the last value of a repeated option, and takes the next option for a value that is missing, as
 * after an empty shell variable. Either drops something in silence, so `command` and all below it refuse both.
 */
export function refuseLostOptions(command: Command, args: readonly string[]): void {
  const flags = command.options.flatMap(({ short, long }) => [short, long]);
  for (const option of command.options.filter(({ required: takesValue }) => takesValue)) {
    let uses = 0;
    command.on(`option:${option.name()}`, (value: string) => {
      if (++uses > 1 && option.parseArg !== collect) throw invalidArgument(`Give ${option.long} only once`);
      if (flags.includes(value) && !args.includes(`${option.long}=${value}`)) {
        throw invalidArgument(`${option.long} has no value. If ${value} is its value, write ${option.long}=${value}`);
      }
    });
  }
  for (const subcommand of command.commands) refuseLostOptions(subcommand, args);
}
