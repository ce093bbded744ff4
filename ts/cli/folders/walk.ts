/** Which files of a folder a command works on, and where each one's result goes. */

import { closeSync, type Dirent, lstatSync, openSync, readdirSync, readSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { startsArmoured } from "../../abe/armour.js";
import { KINDS } from "../../engine/generated/registry.js";
import { hasMagic } from "../../engine/preamble.js";
import type { Conversion } from "../conversion.js";
import { fileError } from "../failure.js";

const SUFFIX = ".abe";
const KIND_AT = 5;

/** The drafts, locks and journals of abke's own commands. */
const OWN_FILE = /^\.abke-[\w-]+\.(tmp|lock|journal)$/;

/** Names are relative to their folders, with "/" between the parts on every system. */
export interface Item {
  name: string;
  outputName: string;
}

export interface Listing {
  items: Item[];
  skipped: { name: string; reason: string }[];
}

/** `path` with its links resolved, as far as it exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const absolute = resolve(path);
    return dirname(absolute) === absolute ? absolute : join(realPathOf(dirname(absolute)), basename(absolute));
  }
}

/** A file that has the suffix, or cannot be read, counts as encrypted, so that its fault is reported and not passed over. */
function isEncrypted(path: string): boolean {
  if (path.endsWith(SUFFIX)) return true;
  const buffer = new Uint8Array(4096);
  let fd: number | undefined;
  try {
    fd = openSync(path, "r");
    const start = buffer.subarray(0, readSync(fd, buffer));
    if (!hasMagic(start)) return startsArmoured(start);
    return start[KIND_AT] === KINDS.Ciphertext.id || start[KIND_AT] === KINDS.ShortCiphertext.id;
  } catch {
    return true;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function outputNameOf(name: string, verb: Conversion["verb"]): string {
  if (verb === "encrypt") return name + SUFFIX;
  return verb === "decrypt" && /(^|\/)(?!\.{0,2}\.abe$)[^/]+\.abe$/.test(name) ? name.slice(0, -SUFFIX.length) : name;
}

/** A listing on Windows calls a file that OneDrive keeps a link too, so `lstat` has the last word on those. */
function entriesOf(folder: string): [name: string, entry: Dirent | Stats][] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map((entry) => {
        const closer = entry.isSymbolicLink() && lstatSync(join(folder, entry.name), { throwIfNoEntry: false });
        return [entry.name, closer || entry];
      });
  } catch (error) {
    throw fileError("read", folder, error);
  }
}

/** Lists every plain file below `folder`. It follows no link, which could lead out of the folder or in a circle. */
export function listFolder(folder: string, verb: Conversion["verb"]): Listing {
  const listing: Listing = { items: [], skipped: [] };
  function visit(prefix: string): void {
    for (const [lastPart, entry] of entriesOf(join(folder, prefix))) {
      const name = prefix + lastPart;
      const skip = (reason: string): void => void listing.skipped.push({ name, reason });
      if (entry.isDirectory()) visit(`${name}/`);
      else if (OWN_FILE.test(lastPart)) continue;
      else if (!entry.isFile()) skip(entry.isSymbolicLink() ? "it is a link" : "it is not a plain file");
      else if (verb !== "encrypt" && !isEncrypted(join(folder, name))) skip("it is not an encrypted file");
      else listing.items.push({ name, outputName: outputNameOf(name, verb) });
    }
  }
  visit("");
  return listing;
}
