/** A ledger on disk. */

import { createHash } from "node:crypto";
import { mkdir, open } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Ledger } from "../../credentials/ledger.js";
import { asAbkeError, invalidArgument } from "../../engine/errors.js";
import { refuseOptions } from "../../engine/options.js";

/** Makes a folder's entries durable. Windows can neither open a folder nor needs to. */
async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}

/**
 * A ledger in a folder, which any number of processes on one machine may share. A claim is an empty file, made
 * exclusively and flushed before `claim` resolves, so there is no lock to go stale and no record to tear in a crash.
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
    // Hashing keeps any id from becoming a path.
    const name = createHash("sha256").update(id).digest("hex");
    try {
      return await this.#create(join(this.#folder, name.slice(0, 2)), name.slice(2));
    } catch (error) {
      throw asAbkeError(error, "CONNECTION", `The ledger cannot be written. Check the folder ${this.#folder}`);
    }
  }

  async #create(shard: string, name: string): Promise<boolean> {
    const firstMade = await mkdir(shard, { recursive: true, mode: 0o700 });
    const file = await open(join(shard, name), "wx", 0o600).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
    });
    if (!file) return false;
    await file.sync().finally(() => file.close());

    // The shard may be another process's, made a moment ago and not yet flushed.
    const top = firstMade ? dirname(firstMade) : this.#folder;
    for (let folder = shard; ; folder = dirname(folder)) {
      await syncFolder(folder);
      if (folder === top || folder === dirname(folder)) return true;
    }
  }
}
