/** What the running command reads, so that it never writes over it. Files are compared by inode, whatever their names. */

import { type BigIntStats, fstatSync, statSync } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { invalidArgument } from "../../engine/errors.js";

const STDOUT = 1;

let keys: BigIntStats[] = [];
let openFiles: FileHandle[] = [];
let stdinTaken = false;

/** Takes a path or a file descriptor. A file's number on Windows has more bits than a `number` keeps. */
export function statOf(file: string | number): BigIntStats | undefined {
  try {
    return typeof file === "number" ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}

/** On Windows, Node 22.12 to 22.16 and 24.0 to 24.1 give the device 0 for a path, and the true one for an open file. */
export function isSameFile(first: BigIntStats | undefined, second: BigIntStats | undefined): boolean {
  if (!first || !second) return false;
  return first.ino === second.ino && (first.dev === second.dev || !first.dev || !second.dev);
}

/** After `abke encrypt g >> g` the command would read its own output, and after `abke inspect k >> k` spoil a key. */
export function refuseIfStdout(input: BigIntStats | undefined, name: string): void {
  if (input?.isFile() && isSameFile(input, statOf(STDOUT))) {
    throw invalidArgument(`The output is redirected to ${name}, which this command reads. Name another file, with -o`);
  }
}

/** Standard input can serve only one argument. A second reader would find it empty, and say nothing. */
export function takeStdin(): typeof process.stdin {
  if (stdinTaken) throw invalidArgument("Standard input can be read only once. Name a file for one of its uses");
  refuseIfStdout(statOf(0), "the file on standard input");
  stdinTaken = true;
  return process.stdin;
}

/** Marks a file that holds a key or a token. Not even `--force` replaces it. */
export function protectKey(file: BigIntStats): void {
  keys.push(file);
}

/** For a command whose output is the next form of the key at `path`, and so may take its place. */
export function allowReplacing(path: string): void {
  const file = statOf(path === "-" ? 0 : path);
  keys = keys.filter((key) => !isSameFile(key, file));
}

export function refuseIfKey(output: string): void {
  const present = statOf(output);
  if (present?.isFile() && keys.some((key) => isSameFile(key, present))) {
    throw invalidArgument(`${output} is the key or token that this command uses. Choose another name for the output`);
  }
}

/** A file that is refused unread must be closed too, or Node prints a warning when it collects the handle. */
export function closeOnRelease(file: FileHandle): void {
  openFiles.push(file);
}

/** Ends a command's claim on its inputs. It does not wait, since a read from a pipe may still be under way. */
export function releaseInputs(): void {
  for (const file of openFiles) file.close().catch(() => {});
  openFiles = [];
  keys = [];
  stdinTaken = false;
}
