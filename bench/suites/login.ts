/** Logins over a real WebSocket. The case is the client, and the server runs elsewhere. */

import { Credential, connect, type DialOptions, type HandshakeMessage, type LoginOptions, type Session } from "abke";
import {
  bytes,
  type Case,
  type Context,
  memory,
  ms,
  number,
  type Readings,
  type Round,
  range,
  type Settings,
  type Suite,
} from "../case.js";
import { cpuMs, waited } from "../clock.js";
import type { LoginSpec, Ticket, Workload } from "../login-spec.js";
import { circuitsOf } from "../logins.js";
import { sum } from "../statistics.js";

export const PAPERS_LOGIN = { bits: 200, gates: 100_000 };

export const describe = ({ bits, gates }: typeof PAPERS_LOGIN): string =>
  `${bits.toLocaleString("en")} bits, ${gates.toLocaleString("en")} ANDs`;

export async function optionsFor(ticket: Ticket, workload: Workload, holder = 0): Promise<LoginOptions> {
  return { credentials: [await Credential.from(ticket.credentials[holder] as string)], circuits: circuitsOf(workload) };
}

/** Logs in and leaves. Gives the wait for the session, and the handshake's messages. */
export async function visit(dial: (options: DialOptions) => Promise<Session>) {
  const messages: HandshakeMessage[] = [];
  const [wait, session] = await waited(() => dial({ approve: () => true, onHandshake: (each) => messages.push(each) }));
  await session.close();
  return { wait, messages };
}

export function trafficOf(messages: HandshakeMessage[]): Readings {
  const total = (direction: string): number => sum(messages.map((m) => (m.direction === direction ? m.bytes : 0)));
  return { "client sends": bytes(total("sent")), "server sends": bytes(total("received")) };
}

/** The time that leads up to a message is the work of the side that sends it. */
function phasesOf(messages: HandshakeMessage[]): Readings {
  const before = (name: string) => ms(messages.find((message) => message.name === name)?.ms);
  return {
    "client unlinks": before("key"),
    "server verifies, garbles, encrypts": before("challenge"),
    "client evaluates, checks": before("finish"),
  };
}

/** CPU time runs on from one round into the next, so that work done between logins is counted too. */
export function logins(spec: Omit<LoginSpec, "curve">, clients = 1): Case["setUp"] {
  return async (context: Context): Promise<Round> => {
    const server = await context.serve({ ...spec, curve: context.curve });
    const [load, options] = await waited(() => optionsFor(server, spec.workload));
    const spent = async () => ({ server: await server.usage?.(), client: cpuMs() });
    const each = (now?: number, then = 0) => ms(now && (now - then) / clients);
    let before = await spent();

    return async () => {
      const visits = range(clients, () => visit((dial) => connect(server.url, { ...options, ...dial })));
      const done = await Promise.all(visits);
      const [then, now] = [before, await spent()];
      before = now;
      const messages = done[0]?.messages ?? [];
      return {
        "server CPU": each(now.server?.cpuMs, then.server?.cpuMs),
        "client CPU": each(now.client, then.client),
        wait: ms(Math.max(...done.map(({ wait }) => wait))),
        "first load": ms(load),
        ...(clients === 1 && phasesOf(messages)),
        ...trafficOf(messages),
        "input bits": number(server.cost.inputBits),
        "AND gates": number(server.cost.andGates),
        "server memory": memory(now.server?.peakMemory),
      };
    };
  };
}

export const PHASES = ["client unlinks", "server verifies, garbles, encrypts", "client evaluates, checks"];

/** Table 10.1, with its steps added up by the message that they lead to. */
export const TABLE_10_1 = {
  "server CPU": 944,
  "client CPU": 159,
  "client unlinks": 78,
  "server verifies, garbles, encrypts": 944,
  "client evaluates, checks": 81,
};

export function loginSuite({ quick }: Settings): Suite {
  const cases: Case[] = [
    {
      name: "Age gate",
      setUp: logins({ workload: "age gate" }),
      targets: { "server CPU": { atMost: 8 }, "client CPU": { atMost: 5 } },
    },
    {
      name: "Paper's login",
      setUp: logins({ workload: PAPERS_LOGIN }),
      targets: { "server CPU": { atMost: 32 }, "client CPU": { atMost: 20 } },
      published: TABLE_10_1,
    },
    {
      name: "Paper's login, ten at once",
      setUp: logins({ workload: PAPERS_LOGIN }, 10),
      targets: { "server CPU": { atMost: 28 } },
      published: { "server CPU": 241 },
    },
    { name: "Age gate, IBE", setUp: logins({ workload: "age gate", scheme: "ibe" }) },
    { name: "Paper's login, IBE", setUp: logins({ workload: PAPERS_LOGIN, scheme: "ibe" }) },
  ];
  return {
    id: "login",
    loginCurvesOnly: true,
    title: "Logins",
    about:
      "Private logins to a server, over a WebSocket on loopback. Each also reads the credential's expiry and a " +
      "reserved bit, which the counts of bits and gates include.",
    tables: [
      ["server CPU", "client CPU", "wait", "first load"],
      ["input bits", "AND gates", "client sends", "server sends", "server memory", "peak memory"],
    ],
    charts: [{ columns: ["server CPU", "client CPU", "wait"] }],
    cases: quick ? cases.slice(0, -1) : cases,
  };
}
