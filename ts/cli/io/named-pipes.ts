/**
 * The reader of a named pipe waits until a writer has come and gone. So a pipe that `-o` names is held open from the
 * start, and its reader is released however the command ends, even by a signal or a mistake in the arguments.
 */

import { constants, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { statOf } from "./in-use.js";

const POLL_MS = 20;

/** How long a command that has failed waits for a reader that has not come yet. */
const LATE_READER_MS = 3000;

const awaitingReader = new Set<string>();

/** The descriptor stays open until the process ends. Opening without blocking fails with ENXIO until a reader comes. */
async function hold(path: string): Promise<void> {
  awaitingReader.add(path);
  while (awaitingReader.has(path)) {
    try {
      openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENXIO") {
        await sleep(POLL_MS, undefined, { ref: false });
        continue;
      }
    }
    awaitingReader.delete(path);
  }
}

/** Reads `-o` by itself, since Commander may refuse the arguments before it reaches that option. */
export function holdNamedPipes(args: readonly string[]): void {
  const options = { output: { type: "string", short: "o", multiple: true } } as const;
  for (const path of parseArgs({ args: [...args], options, strict: false }).values.output ?? []) {
    if (typeof path === "string" && statOf(path)?.isFIFO()) hold(path);
  }
}

/** Says that the command has opened this pipe itself. */
export function readerReached(path: string): void {
  awaitingReader.delete(path);
}

export async function waitForLateReaders(): Promise<void> {
  for (let waited = 0; awaitingReader.size && waited < LATE_READER_MS; waited += POLL_MS) await sleep(POLL_MS);
  awaitingReader.clear();
}
