/** What Chromium fetches of a split, minified bundle while a page does its job. */

import type { LoginScheme } from "abke";
import { Authority } from "abke/abe";
import { bytes, type Case, type Context, number, type Readings, type Suite } from "../../case.js";
import { circuitsOf } from "../../logins.js";
import { sum } from "../../statistics.js";
import { allOf, flags } from "../../suites/encryption.js";
import { launchBrowser, servePage } from "../site.js";

const LOGIN_PAGE = `
import { Credential, connect } from "abke";
export async function run({ url, credential, circuits }) {
  const session = await connect(url, { credentials: [await Credential.from(credential)], circuits, approve: () => true });
  await session.close();
}`;

/** In a browser, `abke/wallet` fetches nothing more once it has loaded. */
const WALLET_USER_PAGE = `
export * from "abke/wallet";
export function run() {}`;

const ENCRYPTION_PAGE = `
import { AuthorityPublicKey, encrypt } from "abke/abe";
export async function run({ publicKey, policy }) {
  await encrypt(await AuthorityPublicKey.from(publicKey), policy, "a record");
}`;

async function download(source: string, input: object): Promise<Readings> {
  const [site, browser] = [await servePage(source), await launchBrowser()];
  try {
    const page = await browser.newPage();
    await page.goto(site.url);
    await page.evaluate(`import("/page.js").then(({ run }) => run(${JSON.stringify(input)}))`);
    const { sizes } = site;
    return { gzipped: bytes(sum(sizes)), files: number(sizes.length), "largest file": bytes(Math.max(...sizes)) };
  } finally {
    await browser.close();
    site.close();
  }
}

function loginPage(name: string, scheme: LoginScheme): Case {
  return page(name, LOGIN_PAGE, async ({ curve, serve }) => {
    const workload = { bits: scheme === "ibe" ? 10 : 200, gates: 1000 };
    const { url, credentials } = await serve({ workload, curve, scheme });
    return { url, credential: credentials[0], circuits: circuitsOf(workload) };
  });
}

function page(name: string, source: string, inputFor: (context: Context) => Promise<object>): Case {
  const setUp: Case["setUp"] = async (context) => async () => download(source, await inputFor(context));
  return { name, setUp, once: true, targets: { gzipped: { atMost: 350_000 } } };
}

export function downloadSuite(): Suite {
  return {
    id: "download",
    loginCurvesOnly: true,
    title: "Downloads",
    about: "Every script that Chromium fetches of an esbuild bundle, for a job large enough to start abke's worker.",
    tables: [["gzipped", "files", "largest file"]],
    cases: [
      loginPage("A page that logs in", "elh"),
      loginPage("A page that logs in with IBE", "ibe"),
      {
        ...page("A page that uses a wallet", WALLET_USER_PAGE, async () => ({})),
        targets: { gzipped: { atMost: 20_000 } },
      },
      page("A page that encrypts", ENCRYPTION_PAGE, async ({ curve }) => ({
        publicKey: (await Authority.create({ curve })).publicKey.toText(),
        policy: allOf(flags(100)),
      })),
    ],
  };
}
