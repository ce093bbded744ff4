/** One run at a time writes to a folder. The next one clears up after a run that was killed. */

import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { FileError, fileError } from "../failure.js";
import { addLeftover, removeLeftover } from "../io/scratch.js";

/** Marks the drafts of a run over a folder, which no other command's draft may be taken for. */
export const DRAFT_MARK = "run-";

/** Of a process on another machine nothing is known, so it counts as running. */
function isRunning(owner: string): boolean {
  const [, pid, host] = /^([1-9]\d*) (.*)$/.exec(owner) ?? [];
  if (!pid) return false;
  if (host !== hostname()) return true;
  try {
    return Number(pid) !== process.pid && process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** Takes `folder` for this run, and removes the drafts in `subfolders`. The result gives it up. */
export function claim(folder: string, subfolders: Iterable<string>): () => void {
  const path = join(folder, ".abke-run.lock");
  const taken = new FileError("FILE", `Another abke is writing to ${folder}. If none is running, remove ${path}`);
  try {
    if (existsSync(path) && isRunning(readFileSync(path, "utf8"))) throw taken;
    rmSync(path, { force: true });
    writeFileSync(path, `${process.pid} ${hostname()}`, { flag: "wx" });
    addLeftover(path);
    for (const subfolder of subfolders) {
      for (const name of existsSync(subfolder) ? readdirSync(subfolder) : []) {
        if (name.startsWith(`.abke-${DRAFT_MARK}`) && name.endsWith(".tmp")) rmSync(join(subfolder, name));
      }
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST" ? taken : fileError("write", folder, error);
  }
  return () => removeLeftover(path);
}
