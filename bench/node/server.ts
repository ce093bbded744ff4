/** A login server in a process of its own, so that all of that process's CPU time and memory are the server's. */

import { type IntervalHistogram, monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { RevocationList } from "abke";
import { createServer, type LoginServer } from "abke/server";
import type { Usage } from "../case.js";
import { cpuMs } from "../clock.js";
import type { LoginSpec, Ticket } from "../login-spec.js";
import { issueLogin } from "../logins.js";
import { issueMembers, type MemberSpec } from "./members.js";
import { memoryAtRest, openHandles, peakMemory, spawn, untilIdle } from "./process.js";

interface ServerSpec extends LoginSpec {
  workers?: number;
  audience?: string;
  members?: MemberSpec | undefined;
}

/** Longer than the server waits before it garbles ahead. */
const IDLE_MS = 30;

/** Waits for the work that follows a login, which would otherwise run during another case's round. */
const settle = (): Promise<void> => sleep(IDLE_MS).then(untilIdle);

type ServerService = ReturnType<typeof createServerService>;

export function createServerService() {
  let server: LoginServer;
  let newLists = async (): Promise<RevocationList[]> => [];
  let delay: IntervalHistogram;
  return {
    async listen({ workers, audience, members, ...spec }: ServerSpec): Promise<Ticket> {
      const extended = members && (await issueMembers(spec, members));
      const { options, ticket } = extended ?? (await issueLogin(spec));
      newLists = extended?.newLists ?? newLists;
      server = await createServer({ ...options, port: 0, workers, audience });
      return { ...ticket, url: server.url };
    },
    async replaceLists(): Promise<void> {
      await server.setRevocations(await newLists());
    },
    async usage(): Promise<Usage> {
      await settle();
      return { cpuMs: cpuMs() as number, peakMemory: peakMemory() };
    },
    watchDelay(): void {
      delay = monitorEventLoopDelay({ resolution: 1 });
      delay.enable();
    },
    /** In milliseconds, since `watchDelay`. */
    readDelay(): { median: number; p99: number; longest: number } {
      delay.disable();
      return { median: delay.percentile(50) / 1e6, p99: delay.percentile(99) / 1e6, longest: delay.max / 1e6 };
    },
    memoryAtRest,
    /** Closes the server. Gives what it still counted as open before that, and the handles that outlive it. */
    async close(): Promise<{ logins: number; leftOpen: number }> {
      await settle();
      const { logins, active } = server.metrics();
      await server.close();
      await settle();
      return { logins, leftOpen: active.connections + active.logins + active.sessions + (await openHandles()) };
    },
  };
}

export async function startServer(spec: ServerSpec) {
  const { call } = spawn<ServerService>();
  return { ...(await call("listen", spec)), call, usage: () => call("usage") };
}
