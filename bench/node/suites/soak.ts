/** Thousands of operations in one process, after which nothing may have piled up. */

import { AbkeError, connect, type LoginOptions } from "abke";
import { Authority, decrypt, encrypt } from "abke/abe";
import { type Case, check, MIB, memory, number, type Readings, range, type Settings, type Suite } from "../../case.js";
import { MESSAGE } from "../../suites/encryption.js";
import { optionsFor } from "../../suites/login.js";
import { memoryAtRest, openHandles } from "../process.js";
import { startServer } from "../server.js";

const AT_ONCE = 8;
const STAGES = ["hello", "offer", "key", "challenge", "finish"];

type Gauges = Record<string, typeof memoryAtRest>;

/** Runs the jobs, and gives each gauge's growth over the second half, by when caches and heaps have filled. */
async function soak(count: number, job: (index: number) => Promise<unknown>, gauges: Gauges): Promise<Readings> {
  let next = 0;
  async function runTo(end: number) {
    const work = async (): Promise<void> => {
      while (next < end) await job(next++);
    };
    await Promise.all(range(AT_ONCE, work));
    return Promise.all(Object.values(gauges).map((read) => read()));
  }
  const [early, late] = [await runTo(count / 2), await runTo(count)];
  const growth = Object.keys(gauges).flatMap((side, index) =>
    (["heap", "other"] as const).map((kind) => {
      return [`${side} ${kind} growth`, memory((late[index]?.[kind] ?? 0) - (early[index]?.[kind] ?? 0))];
    }),
  );
  return Object.fromEntries(growth);
}

/** Leaves just after the message of that name. */
async function breakOff(url: string, options: LoginOptions, stage?: string): Promise<void> {
  const stop = new AbortController();
  const outcome = await connect(url, {
    ...options,
    approve: () => true,
    signal: stop.signal,
    onHandshake: ({ name }) => name === stage && stop.abort(),
  }).catch((error: unknown) => error);
  check(outcome instanceof AbkeError && outcome.code === "ABORTED", `a login that stops at ${stage} is aborted`);
}

function logins(count: number): Case["setUp"] {
  return async ({ curve }) => {
    const server = await startServer({ workload: "one flag", curve });
    const options = await optionsFor(server, "one flag");
    let completed = 0;
    async function logIn(index: number): Promise<void> {
      if (index % 3 === 0) return breakOff(server.url, options, STAGES[(index / 3) % STAGES.length]);
      await (await connect(server.url, { ...options, approve: () => true })).close();
      completed++;
    }
    return async () => {
      const growth = await soak(count, logIn, { server: () => server.call("memoryAtRest"), client: memoryAtRest });
      const { logins, leftOpen } = await server.call("close");
      check(logins >= completed, "the server counted every login");
      return { ...growth, completed: number(completed), "left open": number(leftOpen + (await openHandles())) };
    };
  };
}

function encryptions(count: number): Case["setUp"] {
  return async ({ curve }) => {
    const authority = await Authority.create({ curve });
    const key = await authority.issue(["member"]);
    async function seal(index: number): Promise<void> {
      const file = await encrypt(authority.publicKey, "member", MESSAGE);
      if (index % 10 === 0) check((await decrypt(key, file)).join() === MESSAGE.join(), "the file opens");
    }
    return async () => {
      const growth = await soak(count, seal, { client: memoryAtRest });
      return { ...growth, completed: number(count), "left open": number(await openHandles()) };
    };
  };
}

export function soakSuite({ quick }: Settings): Suite {
  const count = quick ? 42 : 5000;
  // Other memory holds the workers' heaps, which V8 resizes too, so it is the coarser gauge.
  const [other, heap] = [{ atMost: 16 * MIB }, { atMost: 2 * MIB }];
  const targets = {
    "server other growth": other,
    "server heap growth": heap,
    "client other growth": other,
    "client heap growth": heap,
    "left open": { atMost: 0 },
  };
  const named = (what: string): string => `${count.toLocaleString("en")} ${what}`;
  return {
    id: "soak",
    loginCurvesOnly: true,
    title: "Soak runs",
    about:
      "A third of the logins break off, evenly over the handshake's five messages. A tenth of the files are " +
      "decrypted. Growth is over the second half of the run, read after full collections.",
    tables: [
      ["completed", "left open"],
      ["server heap growth", "server other growth", "client heap growth", "client other growth"],
    ],
    checks: true,
    cases: [
      { name: named("logins"), setUp: logins(count), once: true, targets },
      { name: named("encryptions"), setUp: encryptions(count), once: true, targets },
    ],
  };
}
