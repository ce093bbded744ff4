/** What a person feels: a fresh page reads a credential from the store, logs in, and gets a reply. */

import { type Case, check, ms, type Readings, type Suite } from "../../case.js";
import { launchBrowser, servePage } from "../site.js";

const PAGE = `
import { Credential, connect } from "abke";
import { openStore } from "abke/store";
const store = await openStore();
export async function keep(credential) {
  await store.set("gov", await Credential.from(credential));
}
export async function visit({ url, readsSummary }) {
  const start = performance.now();
  const credentials = [await store.get("gov", Credential)];
  const read = performance.now();
  const approve = (request) => !readsSummary || request.summary.includes("Germany");
  const session = await connect(url, { credentials, approve });
  const connected = performance.now();
  await session.send("hello");
  const reply = await session.receive();
  const end = performance.now();
  await session.close();
  return { reply, get: read - start, connect: connected - read, answer: end - connected };
}`;

type Visit = { reply: string; get: number; connect: number; answer: number };

const firstVisit =
  ({ readsSummary }: { readsSummary: boolean }): Case["setUp"] =>
  async ({ curve, serve }) => {
    const server = await serve({ workload: "age gate", curve });
    const [site, browser] = [await servePage(PAGE), await launchBrowser()];

    /** A context shares no process, cache or compiled code with another. Its first tab only fills the store. */
    return async (): Promise<Readings> => {
      const context = await browser.newContext();
      async function inNewTab<Result>(call: string, argument: unknown): Promise<Result> {
        const page = await context.newPage();
        await page.goto(site.url);
        const result = await page.evaluate(
          `import("/page.js").then(({ ${call} }) => ${call}(${JSON.stringify(argument)}))`,
        );
        await page.close();
        return result as Result;
      }
      await inNewTab("keep", server.credentials[0]);
      const { reply, get, connect, answer } = await inNewTab<Visit>("visit", { url: server.url, readsSummary });
      await context.close();
      check(reply === "welcome", "the server answers");
      await server.usage?.();
      return {
        wait: ms(get + connect + answer),
        "store.get": ms(get),
        connect: ms(connect),
        "first reply": ms(answer),
      };
    };
  };

export function firstVisitSuite(): Suite {
  const targets = { wait: { atMost: 50 } };
  return {
    id: "first",
    loginCurvesOnly: true,
    title: "A first visit",
    about:
      "A new tab in Chromium, from store.get to the server's first reply. That includes fetching the WebAssembly " +
      "over loopback, compiling it, and the work of a server that is warm. A dialog reads the policy's summary, for " +
      "which the browser loads its names of countries.",
    tables: [["wait", "store.get", "connect", "first reply"]],
    cases: [
      { name: "First visit, age gate", setUp: firstVisit({ readsSummary: false }), targets },
      { name: "First visit, with a summary", setUp: firstVisit({ readsSummary: true }), targets },
    ],
  };
}
