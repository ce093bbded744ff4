/** Where a command's output goes: a file, a device or pipe, or standard output, which "-" names. */

import { openSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { concat, fromUtf8 } from "../../engine/bytes.js";
import { invalidArgument } from "../../engine/errors.js";
import { fileError } from "../failure.js";
import { note, print, printableLines, toJson, writeStdout } from "./display.js";
import { Draft } from "./drafts.js";
import { refuseIfKey, statOf } from "./in-use.js";
import { readerReached } from "./named-pipes.js";
import { isNullDevice } from "./windows.js";

const MAX_TERMINAL_BYTES = 1024 * 1024;

/** A name for a file that the shell has opened already. To replace it would lose what `>>` was meant to keep. */
const DESCRIPTOR = /^\/dev\/(stdout|stderr|fd\/\d+)$/;

/** The options of every command that writes. */
export interface OutputOptions {
  output: string;
  force?: boolean;
  json?: boolean;
}

export interface Sink {
  write(piece: Uint8Array): void | Promise<void>;
  /** Call it only once everything has been written. */
  finish(): void | Promise<void>;
  /** The file that is written directly, with no draft. It must not be the input too. */
  direct?: string;
}

function draftOf(path: string, secret: boolean, { force }: OutputOptions): Draft {
  refuseIfKey(path);
  return new Draft(path, { secret, force });
}

function notForTerminal(): Error {
  return invalidArgument("This output is binary or too long for a terminal. Name a file with -o, or use a pipe");
}

/** Shows text once all of it is known to be text. */
function terminalSink(): Sink {
  const pieces: Uint8Array[] = [];
  let length = 0;
  return {
    write(piece) {
      length += piece.length;
      if (length > MAX_TERMINAL_BYTES || piece.includes(0)) throw notForTerminal();
      pieces.push(piece);
    },
    finish() {
      try {
        return writeStdout(printableLines(fromUtf8(concat(pieces))));
      } catch {
        throw notForTerminal();
      }
    },
  };
}

/** For `/dev/null`, named pipes and open descriptors, which are written to and never replaced. */
function deviceSink(path: string): Sink {
  let fd: number | undefined;
  function write(piece: Uint8Array): void {
    try {
      fd ??= openSync(path, DESCRIPTOR.test(path) ? "a" : "w");
      readerReached(path);
      writeFileSync(fd, piece);
    } catch (error) {
      throw fileError("write", path, error);
    }
  }
  return { write, finish: () => write(new Uint8Array()), direct: path };
}

/** Ciphertext is public and always binary. A secret may be text. Read the keys before this call. */
export function openSink(options: OutputOptions, content: "ciphertext" | "public text" | "secret"): Sink {
  const { output } = options;
  if (output === "-") {
    if (!process.stdout.isTTY) return { write: writeStdout, finish() {} };
    if (content === "ciphertext") throw notForTerminal();
    return terminalSink();
  }
  if (isNullDevice(output)) return deviceSink(devNull);
  const present = statOf(output);
  if (present?.isCharacterDevice() || present?.isFIFO() || (present?.isFile() && DESCRIPTOR.test(output))) {
    refuseIfKey(output);
    return deviceSink(output);
  }
  const draft = draftOf(output, content === "secret", options);
  return { write: (piece) => draft.write(piece), finish: () => Draft.publish([draft]) };
}

/** The name that `-o` gives to several files, which may have the suffix of one of them. */
export function stemOf({ output }: OutputOptions, suffixes: string[]): string {
  if (output === "-" || /(^|[\\/])$/.test(output)) {
    throw invalidArgument("This command writes two files. Give -o a name for them, without a suffix");
  }
  const given = suffixes.find((suffix) => output.endsWith(suffix)) ?? "";
  return output.slice(0, output.length - given.length);
}

type WriteAll = (...texts: string[]) => Promise<string[]>;

/** Reserves several files. The result writes all of them, or none, and returns their paths. */
export function openAll(options: OutputOptions, files: { path: string; secret: boolean }[]): WriteAll {
  const drafts = files.map(({ path, secret }) => draftOf(path, secret, options));
  Draft.refuseSharedTarget(drafts);
  return async (...texts) => {
    for (const [index, draft] of drafts.entries()) draft.write(texts[index] ?? "");
    await Draft.publish(drafts);
    return drafts.map(({ path }) => path);
  };
}

/** `openAll` for two files that share a name. */
export function openPair(options: OutputOptions, ...files: { suffix: string; secret: boolean }[]): WriteAll {
  const stem = stemOf(
    options,
    files.map(({ suffix }) => suffix),
  );
  return openAll(
    options,
    files.map(({ suffix, secret }) => ({ path: stem + suffix, secret })),
  );
}

/** Says what was written. It keeps off standard output when the data went there. */
export async function summarise({ output, json }: OutputOptions, result: object, line?: string): Promise<void> {
  if (json && output !== "-") await print(toJson(result));
  else if (json) note(toJson(result));
  else if (line && output !== "-") note(line);
}
