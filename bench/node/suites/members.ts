/** What a pseudonym or a revocation list adds to the age gate. */

import { connect } from "abke";
import { bytes, type Case, check, ms, number, type Settings, type Suite } from "../../case.js";
import { cpuMs } from "../../clock.js";
import { sum } from "../../statistics.js";
import { optionsFor, visit } from "../../suites/login.js";
import type { MemberSpec } from "../members.js";
import { startServer } from "../server.js";

const workload = "age gate";
/** A difference of two times is noisy, so each is the mean of several logins. */
const LOGINS_IN_A_ROUND = 10;

async function gate({ curve }: Settings, members?: MemberSpec) {
  const server = await startServer({ workload, curve, members });
  const options = { ...(await optionsFor(server, workload)), pseudonyms: true };
  const spent = async () => ({ server: (await server.usage()).cpuMs, client: cpuMs() as number });

  async function measure(logins: number) {
    const before = await spent();
    let wire = 0;
    for (let login = 0; login < logins; login++) {
      const { messages } = await visit(async (dial) => {
        const session = await connect(server.url, { ...options, ...dial });
        check(Boolean(session.pseudonym) === Boolean(members?.pseudonym), "a pseudonym comes if it is asked for");
        return session;
      });
      wire = sum(messages.map((message) => message.bytes));
    }
    const after = await spent();
    return { server: (after.server - before.server) / logins, client: (after.client - before.client) / logins, wire };
  }
  return { ...server, measure };
}

function added(members: MemberSpec, { newList = false } = {}): Case["setUp"] {
  return async (context) => {
    const [plain, extended] = [await gate(context), await gate(context, members)];
    return async () => {
      if (newList) await extended.call("replaceLists");
      const base = await plain.measure(LOGINS_IN_A_ROUND);
      const more = await extended.measure(newList ? 1 : LOGINS_IN_A_ROUND);
      return {
        "more server CPU": ms(more.server - base.server),
        "more client CPU": ms(more.client - base.client),
        "more on the wire": bytes(more.wire - base.wire),
        "more AND gates": number(extended.cost.andGates - plain.cost.andGates),
      };
    };
  };
}

const onEachSide = (atMost: number) => ({ "more server CPU": { atMost }, "more client CPU": { atMost } });

export function membersSuite({ quick }: Settings): Suite {
  const cases: Case[] = [
    { name: "A pseudonym", setUp: added({ pseudonym: true }), targets: onEachSide(1.5) },
    {
      name: "A list of 10,000",
      setUp: added({ revoked: 10_000 }),
      targets: { ...onEachSide(6), "more on the wire": { atMost: 160_000 } },
    },
    {
      name: "A list of 100,000",
      setUp: added({ revoked: 100_000 }),
      targets: { "more on the wire": { atMost: 260_000 } },
    },
    {
      name: "First login after a new list of 100,000",
      setUp: added({ revoked: 100_000 }, { newList: true }),
      targets: onEachSide(40),
    },
  ];
  return {
    id: "members",
    loginCurvesOnly: true,
    title: "Pseudonyms and revocation",
    about:
      "Each round logs in through the age gate with and without the feature, and takes the difference. Lists have " +
      "random ids. The last row has both sides compile the list, and leaves out setRevocations itself.",
    tables: [["more server CPU", "more client CPU", "more on the wire", "more AND gates"]],
    cases: quick ? cases.slice(0, 1) : cases,
  };
}
