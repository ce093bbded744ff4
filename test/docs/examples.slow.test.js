import { once } from "node:events";
import { Issuer } from "abke";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { obtainCredential } from "../../examples/issuing-service/holder.js";
import { issuingService } from "../../examples/issuing-service/service.js";
import { launchBrowser } from "../support/browser.js";
import { refusedByWallet, throughWallet } from "../support/pop-up.js";
import { node, startServer } from "../support/programs.js";

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function openExample(program) {
  const site = await startServer([program]);
  onTestFinished(site.close);
  const page = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
  onTestFinished(() => page.context().close());
  page.context().setDefaultTimeout(60_000);
  await page.goto(site.url);

  async function become(button) {
    await page.getByRole("link", { name: "the stand-in issuer" }).click();
    await throughWallet(page, button, "Add");
    await page.getByText("is in your wallet").waitFor();
    await page.goBack();
  }
  return { page, url: site.url, become, click: (name) => page.getByRole("button", { name }).click() };
}

const [ADA, BEN] = ["Be Ada, a student of 23", "Be Ben, who is 15"];

test("the Express site gives an adult a cookie, and no other site can spend its ticket", async () => {
  const { page, url, become, click } = await openExample("examples/express-session/server.js");
  await become(ADA);

  // The ticket is caught on its way, and tried by a page of another site.
  const caught = new Promise((resolve) => page.route("**/session", resolve, { times: 1 }));
  await throughWallet(page, "Log in", "Approve");
  const route = await caught;
  const stranger = await page.context().newPage();
  await stranger.goto(await page.getByRole("link").getAttribute("href"));
  const theft = { url: `${url}/session`, ticket: route.request().headers()["abke-ticket"] };
  const steal = ({ url, ticket }) =>
    fetch(url, { method: "POST", headers: { "abke-ticket": ticket }, credentials: "include" }).catch(() => {});
  await stranger.evaluate(steal, theft);
  expect(await page.context().cookies(url)).toEqual([]);
  await stranger.close();

  await route.continue();
  await page.getByText(/^Welcome, \S+\. All we know is that born <= \d{4}-/).waitFor();
  await page.reload();
  await click("Log out");
  await page.getByText("You are logged out").waitFor();
  await page.evaluate(steal, theft);
  expect(await page.evaluate(async () => (await fetch("/members")).status)).toBe(401);
});

test("the React page refuses Ben, and chats with Ada", async () => {
  const { page, become, click } = await openExample("examples/react/server.js");
  await become(BEN);
  await refusedByWallet(page, "Log in");
  expect(await page.getByRole("alert").textContent()).toContain("did not show that you are a student");

  await become(ADA);
  await throughWallet(page, "Log in", "Approve");
  await page.getByLabel("Message").fill("<b>hello</b>");
  await click("Send");
  await page.getByText("A student said: <b>hello</b>").waitFor();
  await click("Leave");
  await page.getByRole("button", { name: "Log in" }).waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("the OpenID Connect application logs a visitor in through the wallet", async () => {
  const { page, url, become, click } = await openExample("examples/oidc/main.js");
  await page.getByRole("link", { name: "Log in" }).click();
  await click("Cancel");
  await page.getByText("You are not logged in: The visitor did not log in").waitFor();

  await page.goto(`${url}/start`);
  await become(ADA);
  await throughWallet(page, "Log in with your wallet", "Approve");
  await page.getByText(/^You are logged in as \S{20,}$/).waitFor();
});

describe("the issuing service", () => {
  test("issues a credential that logs in", async () => {
    expect((await node(["examples/issuing-service/main.js"])).stdout).toBe(
      'The university certified {"student":true,"year":2}\nThe library says: Welcome, whoever you are\n',
    );
  });

  test("refuses a stranger, and a request that is not one", async () => {
    const issuer = await Issuer.create({ name: "uni", schema: { student: "flag" } });
    const http = issuingService(issuer, () => undefined).listen(0, "127.0.0.1");
    onTestFinished(() => http.close());
    await once(http, "listening");
    const url = `http://127.0.0.1:${http.address().port}`;
    await expect(obtainCredential(url, issuer.publicKey, "made-up")).rejects.toThrow("Sign in first");
    expect((await fetch(`${url}/respond`, { method: "POST", body: "nonsense" })).status).toBe(400);
  });
});
