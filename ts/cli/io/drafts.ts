/** Files that appear only when they are whole. Each is written under a hidden name, and then moved into place. */

import * as fs from "node:fs";
import { promisify } from "node:util";
import { invalidArgument } from "../../engine/errors.js";
import { FileError, fileError } from "../failure.js";
import { addLeftover, keepLeftover, lock, removeLeftover, removeLeftovers, scratchBeside } from "./scratch.js";
import { refuseUnusableName } from "./windows.js";

function exists(path: string): FileError {
  return new FileError("FILE_EXISTS", `${path} exists. Choose another name, or replace it with --force`);
}

export function refuseExisting(path: string): void {
  if (fs.lstatSync(path, { throwIfNoEntry: false })) throw exists(path);
}

export interface DraftOptions {
  /** Whether only the owner may read the file. */
  secret: boolean;
  force?: boolean | undefined;
  /** A part of the hidden name, by which a later command can find the draft if this one is killed. */
  mark?: string;
}

export class Draft {
  readonly path: string;
  readonly #target: string;
  readonly #force: boolean;
  readonly #scratch: string;
  readonly #fd: number;
  #open = true;

  /** Refuses a name that is taken, so that no work is wasted. `publish` checks again. */
  constructor(path: string, { secret, force = false, mark }: DraftOptions) {
    try {
      const present = fs.statSync(path, { throwIfNoEntry: false });
      if (/(^|[\\/])$/.test(path) || (present && !present.isFile())) {
        throw new FileError("FILE", `Cannot write ${path || '""'}: it is not the name of a plain file`);
      }
      refuseUnusableName(path);
      if (!force) refuseExisting(path);
      this.path = path;
      this.#force = force;
      this.#target = present ? fs.realpathSync.native(path) : path;
      this.#scratch = scratchBeside(this.#target, mark);
      this.#fd = fs.openSync(this.#scratch, "wx", secret ? 0o600 : 0o666);
    } catch (error) {
      throw fileError("write", path, error);
    }
  }

  write(data: Uint8Array | string): void {
    this.#attempt(() => fs.writeFileSync(this.#fd, data));
  }

  stats(): fs.Stats {
    return this.#attempt(() => fs.fstatSync(this.#fd));
  }

  /** Takes the mode of the file that it replaces, and the owner too where the system allows. */
  takeAccessFrom({ mode, uid, gid }: fs.Stats): void {
    for (const change of [() => fs.fchownSync(this.#fd, uid, gid), () => fs.fchmodSync(this.#fd, mode & 0o777)]) {
      try {
        change();
      } catch {
        // Only root may give a file away, and some disks have no modes.
      }
    }
  }

  /** Waits for the disk, and lets other work go on. */
  flush(): Promise<void> {
    return promisify(fs.fsync)(this.#fd).catch((error: unknown) =>
      Promise.reject(fileError("write", this.path, error)),
    );
  }

  /** Moves a flushed draft into place, and leaves other drafts alone. Call `discard` afterwards. */
  publishAlone(): void {
    this.#attempt(() => {
      this.#close();
      this.#place(false);
    });
  }

  /** Removes the hidden name, whether or not the draft was published. */
  discard(): void {
    this.#attempt(() => this.#close());
    removeLeftover(this.#scratch);
  }

  #close(): void {
    if (!this.#open) return;
    this.#open = false;
    fs.closeSync(this.#fd);
  }

  /** Two names for one file, as when `p.pub` is a link to `p.key`, would keep only the second draft. */
  static refuseSharedTarget(drafts: readonly Draft[]): void {
    if (new Set(drafts.map((draft) => draft.#target)).size === drafts.length) return;
    const names = drafts.map(({ path }) => path).join(" and ");
    throw invalidArgument(`${names} are one file, through a link. Remove the link, or choose another name`);
  }

  /** Makes all of the drafts appear, or none. */
  static async publish(drafts: readonly Draft[]): Promise<void> {
    try {
      for (const draft of drafts) {
        draft.#attempt(() => {
          fs.fsyncSync(draft.#fd);
          draft.#close();
        });
      }
      // Without locks, two commands that write the same pair could each win one of its files.
      // Both lock in the order of the pair, so neither waits for the other for ever.
      if (drafts.length > 1) for (const draft of drafts) await lock(draft.#target);
      Draft.#placeAll(drafts);
    } finally {
      removeLeftovers();
    }
  }

  /** It never yields, so no signal is handled half way. */
  static #placeAll(drafts: readonly Draft[]): void {
    const undo: (() => void)[] = [];
    try {
      for (const draft of drafts) undo.push(draft.#attempt(() => draft.#place(draft !== drafts.at(-1))));
    } catch (error) {
      for (const step of undo) step();
      throw error;
    }
  }

  /** Moves the draft into place, and returns a function that takes the move back. */
  #place(undoable: boolean): () => void {
    const [scratch, target] = [this.#scratch, this.#target];
    if (!this.#force) {
      this.#placeIfFree();
      return () => fs.unlinkSync(target);
    }
    const backup = undoable && fs.existsSync(target) ? scratchBeside(target) : undefined;
    if (backup) fs.copyFileSync(target, backup, fs.constants.COPYFILE_EXCL);
    fs.renameSync(scratch, target);
    return () => {
      if (!backup) return fs.unlinkSync(target);
      // If even this rename fails, the backup is the only copy of the old file.
      keepLeftover(backup);
      fs.renameSync(backup, target);
    };
  }

  /** A link fails if its name is taken, where a rename would replace a file that has appeared meanwhile. */
  #placeIfFree(): void {
    try {
      fs.linkSync(this.#scratch, this.#target);
    } catch {
      // The name is taken, or the disk has no links, as with FAT. An exclusive create tells which.
      fs.closeSync(fs.openSync(this.#target, "wx", 0o600));
      addLeftover(this.#target);
      fs.renameSync(this.#scratch, this.#target);
      keepLeftover(this.#target);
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
