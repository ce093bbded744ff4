import { once } from "node:events";
import { Issuer } from "abke";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { obtainCredential } from "../../examples/issuing-service/holder.js";
import { issuingService } from "../../examples/issuing-service/service.js";
import { launchBrowser } from "../support/browser.js";
import { node, startServer } from "../support/programs.js";

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function openExample(program) {
  const site = await startServer([program]);
  onTestFinished(site.close);
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  page.setDefaultTimeout(60_000);
  await page.goto(site.url);
  return { page, url: site.url, click: (name) => page.getByRole("button", { name }).click() };
}

test("the Express site gives an adult a token, and nobody else", async () => {
  const { page, url, click } = await openExample("examples/express-session/server.js");
  page.on("dialog", (dialog) => dialog.accept());
  await click("Log in");
  await page.getByText(/^Welcome\. All we know is that born <= \d{4}-/).waitFor();

  await page.getByLabel("Birth date").fill(`${new Date().getFullYear() - 10}-01-01`);
  await click("Log in");
  await page.getByText("You must be 18 or over").waitFor();

  for (const headers of [{}, { authorization: "Bearer made-up" }]) {
    expect((await fetch(`${url}/members`, { headers })).status).toBe(401);
  }
});

test("the React page asks first, and then chats", async () => {
  const { page, click } = await openExample("examples/react/server.js");
  await click("Log in");
  await click("Decline");
  expect(await page.getByRole("alert").textContent()).toMatch(/declin|approve/i);

  await click("Log in");
  await click("Allow");
  await page.getByLabel("Message").fill("<b>hello</b>");
  await click("Send");
  await page.getByText("A student said: <b>hello</b>").waitFor();
  await click("Leave");
  await page.getByRole("button", { name: "Log in" }).waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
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
