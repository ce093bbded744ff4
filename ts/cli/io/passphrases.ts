/** Passphrases for the keys that a command reads and writes. They come from files or the terminal, never arguments. */

import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { isatty, ReadStream } from "node:tty";
import type { Command } from "commander";
import type { Bytes } from "../../engine/bytes.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import type { Stored } from "../../engine/stored.js";
import { encodingOf } from "../../engine/text.js";
import { startsLocked } from "../../engine/text-form.js";
import { lock } from "../../store/lock.js";
import { unlockBytes } from "../../store/passphrase.js";
import { about } from "../failure.js";
import { collect, SecretOutput } from "../options.js";
import { printable, warn } from "./display.js";
import { nameOf, readSecretText } from "./read.js";
import { isWindows } from "./windows.js";

interface PassphraseOptions {
  passphraseFile?: string[];
  newPassphraseFile?: string;
  lock?: boolean;
  json?: boolean;
}

/** The running command's options, the passphrases that its files held, and the last one that opened a key. */
let running: { options: PassphraseOptions; given?: string[]; opened?: string } = { options: {} };

/** Standard input may be the data. Where it is the console of Windows it must serve: Node 20 garbles a device's name. */
function openTerminal(): ReadStream {
  if (!isWindows()) return new ReadStream(openSync("/dev/tty", "r+"));
  return isatty(0) ? process.stdin : new ReadStream(openSync("//./CONIN$", "r+"));
}

/** Asks at the terminal, and shows nothing of the answers. */
async function ask(questions: string[], instead: string): Promise<string[]> {
  const noTerminal = invalidArgument(`There is no terminal to ask for a passphrase on. Give ${instead}`);
  if (!process.stderr.isTTY) throw noTerminal;
  let input: ReadStream;
  try {
    input = openTerminal();
  } catch {
    throw noTerminal;
  }
  const output = new Writable({ write: (_data, _encoding, done) => done() });
  const terminal = createInterface({ input, output, terminal: true, historySize: 0 });
  terminal.on("SIGINT", () => terminal.close());
  const lines = terminal[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const question of questions) {
      process.stderr.write(`${printable(question)}: `);
      const { done, value } = await lines.next();
      process.stderr.write("\n");
      if (done) throw new AbkeError("ABORTED", "No passphrase was typed");
      answers.push(value);
    }
    return answers;
  } finally {
    terminal.close();
    if (!("fd" in input && input.fd === 0)) input.destroy();
  }
}

async function readPassphrase(path: string): Promise<string> {
  const line = (await readSecretText(path)).replace(/^[\r\n]+/, "");
  const [passphrase = "", ...rest] = line.split(/[\r\n]/);
  if (passphrase.trim() && !rest.join("").trim()) return passphrase;
  throw invalidArgument(`${nameOf(path)} must hold a passphrase on one line, and nothing else`);
}

async function givenPassphrases(): Promise<string[]> {
  if (running.given) return running.given;
  running.given = [];
  for (const path of running.options.passphraseFile ?? []) running.given.push(await readPassphrase(path));
  return running.given;
}

export function isLocked(file: Uint8Array): boolean {
  return startsLocked(new TextDecoder(encodingOf(file)).decode(file.subarray(0, 8192)));
}

/** What is inside the locked key that was read from `path`. */
export async function unlockFile(file: Uint8Array, path: string): Promise<Bytes> {
  const name = nameOf(path);
  const given = await givenPassphrases();
  return about(name, async () => {
    const typed = given.length ? given : await ask([`Passphrase for ${name}`], "--passphrase-file");
    let refusal: unknown;
    // An editor, or `echo` in cmd.exe, leaves a blank at the end of the line.
    for (const passphrase of new Set([...typed, ...typed.map((each) => each.trim() || each)])) {
      try {
        const content = await unlockBytes(file, passphrase);
        running.opened = passphrase;
        return content;
      } catch (error) {
        if ((error as AbkeError).code !== "INTEGRITY") throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  });
}

/** A passphrase that opened one key is never put on another, or a holder would get the authority's. */
async function newPassphrase(): Promise<string> {
  const { options, opened } = running;
  if (options.newPassphraseFile !== undefined) return readPassphrase(options.newPassphraseFile);
  const [given, surplus] = opened === undefined ? await givenPassphrases() : [];
  if (surplus !== undefined) throw invalidArgument("Give --passphrase-file only once to lock a key");
  if (given !== undefined) return given;
  const instead = opened === undefined ? "--passphrase-file" : "--new-passphrase-file";
  const [typed = "", again] = await ask(["New passphrase", "The same again"], instead);
  if (typed !== again) throw invalidArgument("The two passphrases differ");
  return typed;
}

/**
 * Settles how a secret will be written, before it is made: as its text form, or locked if the options ask for that.
 * With `"as read"`, a key that was read locked keeps its passphrase.
 */
export async function secretWriter(form?: "locked" | "as read"): Promise<(secret: Stored) => Promise<string>> {
  const { options, opened } = running;
  if (form !== "locked" && !options.lock && options.newPassphraseFile === undefined) {
    return async (secret) => (form === "as read" && opened !== undefined ? lock(secret, opened) : secret.toText());
  }
  const passphrase = await newPassphrase();
  if (!passphrase || passphrase !== passphrase.trim()) {
    throw invalidArgument("A new passphrase may not be empty, or start or end with a blank, which is easy to lose");
  }
  return (secret) => lock(secret, passphrase);
}

/** Gives `command`, and all below it, the options for the keys that each reads and the secrets that it writes. */
export function addPassphraseOptions(command: Command): void {
  for (const subcommand of command.commands) addPassphraseOptions(subcommand);
  const takes = (...flags: string[]): boolean => command.options.some(({ long = "" }) => flags.includes(long));
  const readsKey = takes("--key", "--identity") || ["inspect", "lock", "unlock"].includes(command.name());
  const makesSecret = command.options.some((option) => option instanceof SecretOutput);
  if (!readsKey && !makesSecret) return;

  if (readsKey) command.option("--passphrase-file <file>", "holds a locked key's passphrase (repeatable)", collect);
  if (makesSecret) command.option("--lock", "lock the new secret with a passphrase, which is asked for");
  if (makesSecret || command.name() === "lock") {
    const flag = readsKey ? "--new-passphrase-file" : "--passphrase-file";
    command.option(`${flag} <file>`, "lock the new secret with the passphrase in this file");
  }
  command.hook("preAction", () => {
    const options = command.opts();
    running = { options: readsKey ? options : { lock: options.lock, newPassphraseFile: options.passphraseFile } };
  });
  command.hook("postAction", () => {
    if (running.options.passphraseFile && !running.given) {
      const advice = makesSecret ? ". To lock the new one, use --new-passphrase-file" : "";
      warn(running.options, `--passphrase-file had no effect, since no key was locked${advice}`);
    }
  });
}

export function forgetPassphrases(): void {
  running = { options: {} };
}
