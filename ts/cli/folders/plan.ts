/** What a run over a folder has left to do. All that can be refused is refused here, before anything is written. */

import { lstatSync, type Stats } from "node:fs";
import { basename, join, sep } from "node:path";
import { invalidArgument } from "../../engine/errors.js";
import type { Conversion } from "../conversion.js";
import { FileError } from "../failure.js";
import { refuseIfKey, statOf } from "../io/in-use.js";
import { isWindows, refuseUnusableName } from "../io/windows.js";
import type { OutputOptions } from "../io/write.js";
import { Journal, stampOf } from "./journal.js";
import { type Item, type Listing, listFolder, realPathOf } from "./walk.js";

/** One lasting failure keeps a journal for ever, and the same command next month is meant to renew every file again. */
const RESUMABLE_MS = 24 * 60 * 60 * 1000;

export interface FolderOptions extends OutputOptions {
  aad?: string;
  aadName?: boolean;
  armor?: boolean;
  dryRun?: boolean;
}

export interface Task extends Item {
  input: string;
  output: string;
  aad: string | undefined;
  /** Whether it may replace a file that is there. */
  force: boolean;
}

export interface Plan {
  tasks: Task[];
  skipped: Listing["skipped"];
  /** How many files an earlier run has done. */
  resumed: number;
  /** Where the results go. */
  folder: string;
  inPlace: boolean;
  journal: Journal;
}

function presentAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // The attempt to write there will say what is wrong.
    return undefined;
  }
}

/** Whoever can write to the storage could plant a link there, and have a result replace any file, or land anywhere. */
export function refuseLinks(folder: string, outputName: string): void {
  let path = folder;
  for (const part of outputName.split("/")) {
    path = join(path, part);
    if (presentAt(path)?.isSymbolicLink()) {
      throw new FileError("FILE", `Cannot write ${path}: it is a link, and none is followed inside ${folder}`);
    }
  }
}

/** The usual disks of Windows and macOS take `Notes` and `notes` for one name, so one result would replace the other. */
function nameOnDisk(name: string): string {
  return ["win32", "darwin"].includes(process.platform) ? name.normalize().toLowerCase() : name;
}

function refuseClashes(items: Item[], input: string, output: string): void {
  const names = new Map<string, string>();
  for (const { name, outputName } of items) {
    if (join(output, outputName).startsWith(join(input, sep))) {
      throw invalidArgument("The results would go inside the folder that is read. Give -o a folder outside it");
    }
    const other = names.get(nameOnDisk(outputName));
    if (other) throw invalidArgument(`${other} and ${name} would both become ${outputName}. Rename one`);
    names.set(nameOnDisk(outputName), name);
  }
}

export function planRun(folder: string, { verb, terms, canRepeat }: Conversion, options: FolderOptions): Plan {
  const canReplace = verb === "rewrap" || verb === "reencrypt";
  if (options.output === "-") {
    const inPlace = canReplace ? `, or change its files where they are with -o ${folder} --force` : "";
    throw new FileError("FILE", `${folder} is a folder. Name a folder for the results with -o${inPlace}`);
  }
  if (!options.output || statOf(options.output)?.isDirectory() === false) {
    throw new FileError("FILE", `Cannot write ${options.output || '""'}: a folder's results need a folder`);
  }
  refuseUnusableName(options.output);
  const [from, to] = [realPathOf(folder), realPathOf(options.output)];
  const inPlace = canReplace && from === to;
  if (inPlace && !options.force) {
    throw new FileError("FILE_EXISTS", `This would replace the files in ${folder}. Allow that with --force`);
  }
  const { items, skipped } = listFolder(folder, verb);
  if (!inPlace) refuseClashes(items, from, to);

  const { aad, aadName, armor } = options;
  const journal = new Journal(options.output, { verb, terms, aad, aadName, armor, from: inPlace || from });
  // Elsewhere the journal is opened with O_NOFOLLOW, which Windows lacks.
  if (isWindows()) refuseLinks(options.output, basename(journal.path));
  const [tasks, taken]: [Task[], string[]] = [[], []];
  for (const item of items) {
    const [input, output] = [join(folder, item.name), join(options.output, item.outputName)];
    refuseLinks(options.output, item.outputName);
    const present = presentAt(output);
    const isStale = inPlace && canRepeat && present && Date.now() - present.mtimeMs > RESUMABLE_MS;
    const madeFrom = present && !isStale ? journal.inputOf(item.name, present) : undefined;
    const source = madeFrom && !inPlace ? presentAt(input) : undefined;
    if (madeFrom && (inPlace || (source && stampOf(source) === madeFrom))) continue;
    const force = Boolean(options.force || madeFrom);
    if (present) refuseIfKey(output);
    if (present && !force) taken.push(output);
    const sealedName = verb === "encrypt" ? item.outputName : item.name;
    tasks.push({ ...item, input, output, force, aad: aadName ? (aad ?? "") + sealedName : aad });
  }
  if (taken.length) {
    const which = taken.length > 1 ? `${taken[0]} and ${taken.length - 1} more exist` : `${taken[0]} exists`;
    const remedy = "Choose another folder, or replace them with --force";
    throw new FileError("FILE_EXISTS", `${which}, and not from an unfinished run of this command. ${remedy}`);
  }
  return { tasks, skipped, resumed: items.length - tasks.length, folder: options.output, inPlace, journal };
}
