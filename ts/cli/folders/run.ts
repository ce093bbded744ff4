/** A command over every file of a folder. A file that fails is reported, and the others go on. */

import { rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { AbkeError } from "../../engine/errors.js";
import type { Conversion } from "../conversion.js";
import { asFailure, type Failure, FileError } from "../failure.js";
import { note, print, show, toJson, warn } from "../io/display.js";
import { makeFolder } from "../io/make-folder.js";
import { clearProgress, gerundOf, type Progress, withProgress } from "../io/progress.js";
import { claim } from "./claim.js";
import { type FolderOptions, type Plan, planRun, type Task } from "./plan.js";
import { perform, tryOut } from "./task.js";

/** While some files wait for the disk or a proxy, others use the processor. */
const FILES_AT_ONCE = 8;

function count(files: number): string {
  return `${files} file${files === 1 ? "" : "s"}`;
}

/** Whether every file after this one would fail in the same way. */
function endsRun({ code, cause }: Failure, { hasOnePolicy }: Conversion): boolean {
  if (code === "POLICY_SYNTAX" || code === "POLICY_INVALID") return hasOnePolicy;
  return ["CONNECTION", "TIMEOUT"].includes(code) || ["ENOSPC", "EDQUOT", "EROFS"].includes(Object(cause).code);
}

function reportFailure({ json }: FolderOptions, { input }: Task, failure: Failure): void {
  const { code, message, missing } = Object(failure);
  clearProgress();
  if (json) note(toJson({ error: { code, message, missing, file: input } }));
  else note(`abke: ${failure instanceof FileError ? message : `${input}: ${message}`}`);
}

/** Resolves to the tasks that failed, once none is under way. */
async function workThrough(
  tasks: Task[],
  conversion: Conversion,
  options: FolderOptions,
  work: (task: Task, progress: Progress) => Promise<void>,
): Promise<Map<Task, Failure>> {
  const files = { done: 0, total: tasks.length };
  const [progress, waiting, failures] = [{ bytes: 0, files }, tasks.values(), new Map<Task, Failure>()];
  let fatal: Failure | undefined;
  async function takeTurns(): Promise<void> {
    for (const task of waiting) {
      if (fatal) return;
      try {
        await work(task, progress);
      } catch (error) {
        const failure = asFailure(error);
        if (endsRun(failure, conversion)) fatal ??= failure;
        else reportFailure(options, task, failure);
        failures.set(task, failure);
      }
      files.done++;
    }
  }
  const label = options.dryRun ? "Checking" : gerundOf(conversion.verb);
  await withProgress(label, () => Promise.all(Array.from({ length: FILES_AT_ONCE }, takeTurns)), progress);
  if (fatal) throw fatal;
  return failures;
}

async function rehearseRun({ tasks, resumed, skipped }: Plan, conversion: Conversion, options: FolderOptions) {
  const failures = await workThrough(tasks, conversion, options, (task) => tryOut(task, conversion));
  const files = tasks.filter((task) => !failures.has(task)).map(({ input, output }) => ({ input, output }));
  const lines = files.map(
    ({ input, output }) => `Would ${conversion.verb} ${input}${input === output ? "" : ` to ${output}`}`,
  );
  const result = { dryRun: true, files, resumed, skipped: skipped.length, failed: failures.size };
  await show(options, result, [...lines, `${count(files.length)} would be done. Nothing was written.`]);
  return failures;
}

async function performRun(plan: Plan, conversion: Conversion, options: FolderOptions) {
  const { tasks, resumed, skipped, journal } = plan;
  const { output } = options;
  const made = makeFolder(output, { secret: conversion.verb === "decrypt" });
  let failures: Map<Task, Failure> | undefined;
  const release = claim(output, new Set([output, ...tasks.map((task) => dirname(task.output))]));
  try {
    failures = await workThrough(tasks, conversion, options, (task, read) => perform(task, conversion, plan, read));
  } finally {
    journal.close({ complete: failures?.size === 0 });
    release();
    if (made && !failures) removeIfEmpty(output);
  }
  const done = tasks.length - failures.size;
  if (options.json) await print(toJson({ output, done, resumed, skipped: skipped.length, failed: failures.size }));
  else note(`Wrote ${count(done)} in ${output}${resumed ? `, beside ${resumed} from an earlier run` : ""}.`);
  return failures;
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It holds the files that were done before the run ended.
  }
}

export async function convertFolder(folder: string, conversion: Conversion, options: FolderOptions): Promise<void> {
  const plan = planRun(folder, conversion, options);
  for (const { name, reason } of plan.skipped) warn(options, `Skipping ${join(folder, name)}: ${reason}`);
  if (plan.resumed && !options.json) {
    note(`Resuming after ${count(plan.resumed)}. To start again instead, remove ${plan.journal.path}`);
  }
  const failures = await (options.dryRun ? rehearseRun : performRun)(plan, conversion, options);
  const first = plan.tasks.map((task) => failures.get(task)).find(Boolean);
  if (!first) return;
  const share = `${failures.size} of ${count(plan.tasks.length)}`;
  const message = options.dryRun ? `${share} would fail` : `${share} failed. The same command again tries only those`;
  throw first instanceof FileError ? new FileError(first.code, message) : new AbkeError(first.code, message);
}
