/** Child processes, and what this one has used. */

import { fork } from "node:child_process";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { cpuMs } from "../clock.js";
import { type Methods, type Remote, type Reply, remote } from "../remote.js";

/** The bundles run from build/bench. */
export const root = new URL("../../", import.meta.url);

/** A module of the tests, which is plain JavaScript and so is loaded by its path. */
export const testSupport = <Module>(name: string): Promise<Module> => import(`${root}test/support/${name}.js`);

/** A child ends when its parent lets go of it, however the parent ends. */
export function spawn<Service extends Methods>(): Remote<Service> {
  return remote((hear, end) => {
    const child = fork(new URL("child.js", import.meta.url), {
      serialization: "advanced",
      execArgv: ["--expose-gc"],
      stdio: ["ignore", 2, 2, "ipc"],
    });
    child.on("message", (reply) => hear(reply as Reply));
    child.on("error", (error) => end(error.message));
    child.on("exit", (code, signal) => end(`Its process ended with ${signal ?? code}`));
    return { post: (request) => child.send(request), stop: () => child.connected && child.disconnect() };
  });
}

export const peakResident = (): number => process.resourceUsage().maxRSS * 1024;

let residentAtStart = process.memoryUsage.rss();

export const peakMemory = (): number => peakResident() - residentAtStart;

const GLANCE_MS = 10;
const MOST_GLANCES = 300;

/** Waits until no thread of this process has work. */
export async function untilIdle(): Promise<void> {
  for (let glance = 0; glance < MOST_GLANCES; glance++) {
    const before = cpuMs() as number;
    await sleep(GLANCE_MS);
    if ((cpuMs() as number) - before < GLANCE_MS / 5) return;
  }
}

export async function startAfresh(): Promise<void> {
  await untilIdle();
  residentAtStart = process.memoryUsage.rss();
}

/**
 * All resident memory, the live part of this thread's heap, and what is resident outside that heap: WebAssembly, workers
 * and sockets. V8 resizes the heap by tens of megabytes as it likes, so only the last two can show a leak.
 */
export async function memoryAtRest(): Promise<{ resident: number; heap: number; other: number }> {
  // Buffers are freed a little after the collection that finds them dead.
  for (let pass = 0; pass < 2; pass++) {
    globalThis.gc?.();
    await sleep(50);
  }
  const { rss, heapTotal, heapUsed, arrayBuffers } = process.memoryUsage();
  return { resident: rss, heap: heapUsed + arrayBuffers, other: rss - heapTotal };
}

/** Sockets, timers and the like that keep this process alive, but for the pipes to its parent and children. */
export async function openHandles(): Promise<number> {
  // A timer is still listed while the code that it woke is running.
  await nextTurn();
  return process.getActiveResourcesInfo().filter((kind) => !/^(PipeWrap|ProcessWrap|TTYWrap|Immediate)$/.test(kind))
    .length;
}
