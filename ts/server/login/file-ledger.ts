/** A ledger on disk. */

import { createHash, randomUUID } from "node:crypto";
import { link, mkdir, open, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { checkBinding, type Ledger } from "../../credentials/ledger.js";
import { utf8 } from "../../engine/bytes.js";
import { asAbkeError, invalidArgument } from "../../engine/errors.js";
import { refuseOptions } from "../../engine/options.js";

const NEW_FILE = { flag: "wx", mode: 0o600, flush: true } as const;

/** Makes a folder's entries durable. Windows can neither open a folder nor needs to. */
async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}

/** Whether `making` made its file, which it does not if the file is there. */
function isFirst(making: Promise<void>): Promise<boolean> {
  return making.then(
    () => true,
    (error: NodeJS.ErrnoException) => (error.code === "EEXIST" ? false : Promise.reject(error)),
  );
}

/**
 * A ledger in a folder, which any number of processes on one machine may share. A claim is an empty file, made
 * exclusively and flushed before `claim` resolves, so there is no lock to go stale and no record to tear in a crash.
 * A binding is written in full before it gets its name, which takes a file system with hard links.
 *
 * @example
 * const issuer = await Issuer.from(key, { ledger: new FileLedger("/var/lib/issuer/claims") });
 * @throws `INVALID_ARGUMENT` if `folder` is not a path
 */
export class FileLedger implements Ledger {
  readonly #folder: string;

  /** The first claim makes the folder, if it is missing. */
  constructor(folder: string) {
    refuseOptions(arguments[1], "FileLedger");
    if (typeof folder !== "string" || !folder) throw invalidArgument("FileLedger takes the path of a folder");
    this.#folder = resolve(folder);
  }

  /**
   * True only the first time, across processes and restarts.
   *
   * @throws `CONNECTION` if the folder cannot be written; `INVALID_ARGUMENT` if `id` is not a string
   */
  async claim(id: string): Promise<boolean> {
    refuseOptions(arguments[1], "claim");
    if (typeof id !== "string") throw invalidArgument("A ledger's id must be a string");
    return this.#record(id, (path) => isFirst(writeFile(path, "", NEW_FILE)));
  }

  /**
   * Stores `value` under `id` if that is free, and gives the first value stored there, across processes and restarts.
   *
   * @throws `CONNECTION` if the folder cannot be written; `INVALID_ARGUMENT` if either is not a string
   */
  async bind(id: string, value: string): Promise<string> {
    refuseOptions(arguments[2], "bind");
    checkBinding(id, value);
    const contents = utf8(value, "A ledger's value");
    return this.#record(id, async (path) => {
      const [draft, bound] = [`${path}.${randomUUID()}.draft`, `${path}.bound`];
      try {
        await writeFile(draft, contents, NEW_FILE);
        return (await isFirst(link(draft, bound))) ? value : await readFile(bound, "utf8");
      } finally {
        await rm(draft, { force: true });
      }
    });
  }

  /** Gives `write` the path for `id`, and makes what is then in its folder durable. */
  async #record<Answer>(id: string, write: (path: string) => Promise<Answer>): Promise<Answer> {
    // Hashing keeps any id from becoming a path.
    const name = createHash("sha256").update(id).digest("hex");
    const shard = join(this.#folder, name.slice(0, 2));
    try {
      const firstMade = await mkdir(shard, { recursive: true, mode: 0o700 });
      const answer = await write(join(shard, name.slice(2)));
      // The shard, or the record itself, may be another process's, made a moment ago and not yet flushed.
      const top = firstMade ? dirname(firstMade) : this.#folder;
      for (let folder = shard; ; folder = dirname(folder)) {
        await syncFolder(folder);
        if (folder === top || folder === dirname(folder)) return answer;
      }
    } catch (error) {
      throw asAbkeError(error, "CONNECTION", `The ledger cannot be written. Check the folder ${this.#folder}`);
    }
  }
}
