/** Files that appear only when they are whole. Each is written under a hidden name, and then moved into place. */

import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { FileError, fileError } from "../failure.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

const leftovers = new Set<string>();
let watching = false;

function removeLeftovers(): void {
  for (const path of leftovers) {
    try {
      fs.unlinkSync(path);
    } catch {
      // It has been moved into place, or was never made.
    }
  }
  leftovers.clear();
}

/** A hidden name beside `target`. Whatever has that name is removed when the process ends, for any reason it can see. */
function scratchBeside(target: string): string {
  if (!watching) {
    watching = true;
    process.on("exit", removeLeftovers);
    for (const signal of SIGNALS) {
      process.once(signal, () => {
        removeLeftovers();
        process.kill(process.pid, signal);
      });
    }
  }
  const path = join(dirname(target), `.abke-${randomBytes(8).toString("hex")}.tmp`);
  leftovers.add(path);
  return path;
}

function exists(path: string): FileError {
  return new FileError("FILE_EXISTS", `${path} exists. Choose another name, or replace it with --force`);
}

export interface DraftOptions {
  /** Whether only the owner may read the file. */
  secret: boolean;
  force?: boolean | undefined;
}

export class Draft {
  readonly path: string;
  readonly #target: string;
  readonly #force: boolean;
  readonly #scratch: string;
  readonly #fd: number;

  /** Refuses a name that is taken, so that no work is wasted. `publish` checks again. */
  constructor(path: string, { secret, force = false }: DraftOptions) {
    try {
      const present = fs.statSync(path, { throwIfNoEntry: false });
      if (/(^|[\\/])$/.test(path) || (present && !present.isFile())) {
        throw new FileError("FILE", `Cannot write ${path || '""'}: it is not the name of a plain file`);
      }
      if (!force && fs.lstatSync(path, { throwIfNoEntry: false })) throw exists(path);
      this.path = path;
      this.#force = force;
      this.#target = present ? fs.realpathSync(path) : path;
      this.#scratch = scratchBeside(this.#target);
      this.#fd = fs.openSync(this.#scratch, "wx", secret ? 0o600 : 0o666);
    } catch (error) {
      throw fileError("write", path, error);
    }
  }

  write(data: Uint8Array | string): void {
    this.#attempt(() => fs.writeFileSync(this.#fd, data));
  }

  /** Makes all of the drafts appear, or none. It never yields, so no signal is handled half way. */
  static publish(drafts: readonly Draft[]): void {
    for (const draft of drafts) {
      draft.#attempt(() => {
        fs.fsyncSync(draft.#fd);
        fs.closeSync(draft.#fd);
      });
    }
    const undo: (() => void)[] = [];
    try {
      for (const draft of drafts) undo.push(draft.#attempt(() => draft.#place(draft !== drafts.at(-1))));
    } catch (error) {
      for (const step of undo) step();
      throw error;
    }
    removeLeftovers();
  }

  /** Returns what would undo it. */
  #place(undoable: boolean): () => void {
    const [scratch, target] = [this.#scratch, this.#target];
    if (!this.#force) {
      this.#placeIfFree();
      return () => fs.unlinkSync(target);
    }
    const backup = undoable && fs.existsSync(target) ? scratchBeside(target) : undefined;
    if (backup) fs.copyFileSync(target, backup, fs.constants.COPYFILE_EXCL);
    fs.renameSync(scratch, target);
    return () => (backup ? fs.renameSync(backup, target) : fs.unlinkSync(target));
  }

  /** A link fails if its name is taken, where a rename would replace a file that has appeared meanwhile. */
  #placeIfFree(): void {
    try {
      fs.linkSync(this.#scratch, this.#target);
    } catch {
      // The name is taken, or the disk has no links, as with FAT. An exclusive create tells which.
      fs.closeSync(fs.openSync(this.#target, "wx", 0o600));
      leftovers.add(this.#target);
      fs.renameSync(this.#scratch, this.#target);
      leftovers.delete(this.#target);
    }
  }

  #attempt<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EEXIST") throw exists(this.path);
      throw fileError("write", this.path, error);
    }
  }
}
