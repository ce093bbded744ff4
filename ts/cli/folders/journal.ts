/**
 * What a run over a folder has done, so that the same command can resume it. An entry is written before its file is
 * moved into place, and counts only while that very file is there. So a kill at any moment neither skips nor repeats one.
 */

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { fileError } from "../failure.js";

const { O_APPEND, O_CREAT, O_NOFOLLOW, O_WRONLY } = fs.constants;

/** Tells a file from any other under its name, and from itself once it has been written to. A rename keeps it. */
export function stampOf({ ino, size, mtimeMs }: fs.Stats): string {
  return `${ino} ${size} ${mtimeMs}`;
}

export class Journal {
  readonly path: string;
  /** From the name and stamp of each output to the stamp of its input. */
  readonly #inputs = new Map<string, string>();
  #fd: number | undefined;

  /** Reads what earlier runs with the same `terms` left in `folder`. */
  constructor(folder: string, terms: unknown) {
    const digest = createHash("sha256").update(JSON.stringify(terms)).digest("hex");
    this.path = join(folder, `.abke-${digest.slice(0, 32)}.journal`);
    for (const line of this.#attempt(() =>
      fs.lstatSync(this.path, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(this.path, "utf8") : "",
    ).split("\n")) {
      try {
        const [name, output, input] = JSON.parse(line);
        this.#inputs.set(`${output} ${name}`, input);
      } catch {
        // A line that a kill cut short stands for a file that was never moved into place.
      }
    }
  }

  /** The stamp of the input that `output` was made from, if this run made it. */
  inputOf(name: string, output: fs.Stats): string | undefined {
    return this.#inputs.get(`${stampOf(output)} ${name}`);
  }

  record(name: string, output: fs.Stats, input: fs.Stats): void {
    this.#attempt(() => {
      this.#fd ??= fs.openSync(this.path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0o600);
      fs.writeFileSync(this.#fd, `\n${JSON.stringify([name, stampOf(output), stampOf(input)])}`);
    });
  }

  /** Resolves once the entries so far would outlast a power cut. */
  async flush(): Promise<void> {
    if (this.#fd === undefined) return;
    await promisify(fs.fdatasync)(this.#fd).catch((error) => Promise.reject(fileError("write", this.path, error)));
  }

  /** A run that is complete leaves nothing to resume. */
  close({ complete }: { complete: boolean }): void {
    this.#attempt(() => {
      if (this.#fd !== undefined) fs.closeSync(this.#fd);
      if (complete) fs.rmSync(this.path, { force: true });
    });
  }

  #attempt<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (error) {
      throw fileError("use", this.path, error);
    }
  }
}
