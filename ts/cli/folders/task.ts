/** One file of a folder. Its result is a draft until it is whole and on the disk, so no file is ever half written. */

import { createReadStream, readFileSync, type Stats, statSync } from "node:fs";
import { dirname } from "node:path";
import { type Conversion, Peekable } from "../conversion.js";
import { FileError, fileError } from "../failure.js";
import { Draft } from "../io/drafts.js";
import { makeFolder } from "../io/make-folder.js";
import type { Progress } from "../io/progress.js";
import { copyThrough, rehearse, type Started } from "../io/pump.js";
import { DRAFT_MARK } from "./claim.js";
import { stampOf } from "./journal.js";
import { type Plan, refuseLinks, type Task } from "./plan.js";

/** A file up to this size is converted whole, which spares it the cost of streams. */
const WHOLE_BYTES = 1024 * 1024;

function reading<Result>(path: string, read: (path: string) => Result): Result {
  try {
    return read(path);
  } catch (error) {
    throw fileError("read", path, error);
  }
}

function statsOf(path: string): Stats {
  return reading(path, () => statSync(path));
}

async function* piecesOf(path: string): AsyncGenerator<Uint8Array, void> {
  try {
    yield* createReadStream(path);
  } catch (error) {
    throw fileError("read", path, error);
  }
}

/** Lends `use` the whole result of a small file, or the started stream of a large one. */
async function withResult(
  { input, aad }: Task,
  size: number,
  conversion: Conversion,
  use: (result: Uint8Array | string | Started) => Promise<void>,
): Promise<void> {
  if (size <= WHOLE_BYTES) {
    const bytes = reading(input, () => readFileSync(input));
    const work = await conversion.plan(aad, () => new Peekable([bytes]).peek());
    return use(await work.whole(bytes));
  }
  const source = piecesOf(input);
  try {
    const pieces = new Peekable(source);
    await use({ pieces, transform: (await conversion.plan(aad, () => pieces.peek())).stream() });
  } finally {
    await source.return();
  }
}

function isStarted(result: Uint8Array | string | Started): result is Started {
  return typeof result === "object" && "transform" in result;
}

/** Fails as `perform` would for a bad key, header or policy, and writes nothing. */
export function tryOut(task: Task, conversion: Conversion): Promise<void> {
  return withResult(task, statsOf(task.input).size, conversion, async (result) => {
    if (isStarted(result)) await rehearse(result);
  });
}

function draftFor({ output, force }: Task, secret: boolean): Draft {
  makeFolder(dirname(output), { secret });
  return new Draft(output, { secret, force, mark: DRAFT_MARK });
}

export async function perform(task: Task, conversion: Conversion, plan: Plan, read: Progress): Promise<void> {
  const { inPlace, journal } = plan;
  const before = statsOf(task.input);
  let begun: Draft | undefined;
  // The draft begins with the first output, so a file that is refused leaves no empty folder.
  function draft(): Draft {
    if (begun) return begun;
    refuseLinks(plan.folder, task.outputName);
    begun = draftFor(task, conversion.verb === "decrypt");
    if (inPlace) begun.takeAccessFrom(before);
    return begun;
  }
  try {
    await withResult(task, before.size, conversion, async (result) => {
      if (isStarted(result)) return copyThrough(result, { write: (piece) => draft().write(piece) }, read, { bytes: 0 });
      draft().write(result);
      read.bytes += before.size;
    });
    journal.record(task.name, draft().stats(), before);
    // After a rotation the old key cannot open the new file, so the journal must reach the disk before it does.
    await Promise.all([draft().flush(), inPlace && journal.flush()]);
    if (stampOf(statsOf(task.input)) !== stampOf(before)) {
      throw new FileError("FILE", `${task.input} was changed by another program while it was being read`);
    }
    draft().publishAlone();
  } finally {
    begun?.discard();
  }
}
