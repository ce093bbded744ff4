/** Hidden files that must not outlive the command: drafts, backups and locks. */

import { createHash, randomBytes } from "node:crypto";
import { closeSync, openSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FileError, fileError } from "../failure.js";
import { isWindows } from "./windows.js";

/** On Windows, SIGHUP is the closing of the console, and SIGBREAK is Ctrl-Break. */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"] as const;

/** A lock is held for two renames, so one that lasts this long was left by a process that was killed. */
const LOCK_WAIT_MS = 5000;
const LOCK_POLL_MS = 20;

const leftovers = new Set<string>();
let watching = false;

export function removeLeftover(path: string): void {
  try {
    if (leftovers.delete(path)) unlinkSync(path);
  } catch {
    // It has been moved into place, or was never made.
  }
}

export function removeLeftovers(): void {
  for (const path of leftovers) removeLeftover(path);
}

/** Has `path` removed when the process ends, for any reason that it can see. */
export function addLeftover(path: string): void {
  if (!watching) {
    watching = true;
    process.on("exit", removeLeftovers);
    for (const signal of SIGNALS) {
      process.once(signal, () => {
        removeLeftovers();
        // Windows cannot send those two, and ends a process in one way for any that it can.
        process.kill(process.pid, isWindows() ? "SIGTERM" : signal);
      });
    }
  }
  leftovers.add(path);
}

export function keepLeftover(path: string): void {
  leftovers.delete(path);
}

/** A fresh hidden name in the folder of `target`. */
export function scratchBeside(target: string, mark = ""): string {
  const path = join(dirname(target), `.abke-${mark}${randomBytes(8).toString("hex")}.tmp`);
  addLeftover(path);
  return path;
}

/** Waits until no other command is placing `target`, and keeps others out until `removeLeftovers`. */
export async function lock(target: string): Promise<void> {
  // Some disks ignore case and Unicode forms in names, so the lock's name does too.
  const digest = createHash("sha256").update(basename(target).normalize().toLowerCase()).digest("hex");
  const path = join(dirname(target), `.abke-${digest.slice(0, 16)}.lock`);
  if (leftovers.has(path)) return;
  for (let waited = 0; waited < LOCK_WAIT_MS; waited += LOCK_POLL_MS) {
    try {
      closeSync(openSync(path, "wx", 0o600));
      return addLeftover(path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw fileError("write", target, error);
    }
    await sleep(LOCK_POLL_MS);
  }
  throw new FileError("FILE", `Cannot write ${target}: another abke is writing it. If none is running, remove ${path}`);
}
