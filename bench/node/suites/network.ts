/** Logins over a slow link, and many at once. */

import { connect, prepareLogin } from "abke";
import { type Case, ms, number, range, type Settings, type Suite } from "../../case.js";
import { waited } from "../../clock.js";
import type { Workload } from "../../login-spec.js";
import { optionsFor, PAPERS_LOGIN, trafficOf, visit } from "../../suites/login.js";
import { LINK, startLink } from "../link.js";
import { startServer } from "../server.js";

function overLink(name: string, workload: Workload, { ahead = false } = {}): Case {
  return {
    name,
    async setUp({ curve }) {
      const audience: string = await startLink(() => Number(new URL(server.url).port));
      const server = await startServer({ workload, curve, audience });
      const options = await optionsFor(server, workload);
      return async () => {
        const ready = ahead ? await prepareLogin(options) : undefined;
        const { wait, messages } = await visit(
          (dial) => ready?.connect(audience, dial) ?? connect(audience, { ...options, ...dial }),
        );
        await server.usage();
        return { wait: ms(wait), ...trafficOf(messages) };
      };
    },
  };
}

export function linkSuite({ quick }: Settings): Suite {
  const cases = [
    overLink("Age gate", "age gate"),
    overLink("Paper's login", PAPERS_LOGIN),
    overLink("Paper's login, unlinked ahead", PAPERS_LOGIN, { ahead: true }),
  ];
  return {
    id: "link",
    loginCurvesOnly: true,
    title: "Over a slow link",
    about:
      `A delay of ${LINK.delayMs} ms each way, and ${LINK.megabitsPerSecond} Mbps. TCP, the WebSocket upgrade and ` +
      `the handshake take four round trips in all, which is ${8 * LINK.delayMs} ms of the wait. The link is a ` +
      "relay on loopback, with no loss and no slow start.",
    tables: [["wait", "client sends", "server sends"]],
    cases: quick ? cases.slice(0, 1) : cases,
  };
}

function underLoad(workers: number, clients: number): Case {
  return {
    name: workers === 1 ? "1 worker" : `${workers} workers`,
    baseline: workers === 1 ? undefined : "1 worker",
    async setUp({ curve }) {
      const server = await startServer({ workload: "age gate", curve, workers });
      const options = await optionsFor(server, "age gate");
      return async () => {
        const logins = await Promise.all(range(clients, () => prepareLogin(options)));
        const before = await server.usage();
        await server.call("watchDelay");
        const [time] = await waited(() =>
          Promise.all(logins.map((login) => visit((dial) => login.connect(server.url, dial)))),
        );
        const delay = await server.call("readDelay");
        const cpuMs = (await server.usage()).cpuMs - before.cpuMs;
        return {
          "logins a second": number((1000 * clients) / time),
          "server CPU": ms(cpuMs / clients),
          "cores busy": number(cpuMs / time),
          "median delay": ms(delay.median),
          "99th percentile": ms(delay.p99),
          "longest delay": ms(delay.longest),
        };
      };
    },
  };
}

export function loadSuite({ quick }: Settings): Suite {
  const clients = quick ? 6 : 24;
  return {
    id: "load",
    loginCurvesOnly: true,
    title: "A server under load",
    about:
      `${clients} age gates at once, from one client process on the same machine, which has unlinked ahead but still ` +
      "takes a share of the cores. The delay is that of the server's event loop, and includes the 1 ms of its timer.",
    tables: [
      ["logins a second", "server CPU", "cores busy"],
      ["median delay", "99th percentile", "longest delay"],
    ],
    cases: [underLoad(1, clients), underLoad(2, clients)],
  };
}
