import { rmSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { workspace } from "../cli/support.js";
import { launchBrowser } from "../support/browser.js";
import { refusedByWallet, throughWallet } from "../support/pop-up.js";
import { openTutorial } from "./tutorial.js";

const workspaces = { forum: workspace(), clinic: workspace() };

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function openPage() {
  const page = await (await browser.newContext()).newPage();
  onTestFinished(() => page.context().close());
  page.context().setDefaultTimeout(60_000);
  return {
    page,
    visit: (address) => page.goto(address, { waitUntil: "networkidle" }),
    click: (name) => page.getByRole("button", { name, exact: true }).click(),
    shows: (text) => page.getByText(text).waitFor(),
  };
}

test("the forum's tutorial gives an account, one vote, a ban and a revocation", async () => {
  const { follow, address, printed, path } = await openTutorial("forum", workspaces.forum);
  const { page, visit, click, shows } = await openPage();
  async function asAdaAtOffice() {
    await visit(address(3001));
    await page.getByLabel("Your code").fill("ada-code");
  }

  await follow(1, 2, 3, 4);
  await asAdaAtOffice();
  await throughWallet(page, "Add to my wallet", "Add");
  await shows("Your credential is in your wallet.");

  await follow(5);
  await visit(address(3000));
  await shows("Please log in.");
  await throughWallet(page, "Log in", "Approve");
  await shows("You are logged in.");
  await page.getByLabel("Message").fill("<b>hello</b>");
  await click("Post");
  const [, pseudonym] = await printed(/A post by (\w{64})/);
  await shows(`${pseudonym.slice(0, 8)}: <b>hello</b>`);

  await throughWallet(page, "Yes", "Approve");
  await shows("Counted. Votes so far: 1.");
  await throughWallet(page, "No", "Approve");
  await shows("You have voted already.");

  writeFileSync(path("banned.txt"), pseudonym);
  await click("Post");
  await shows("You are banned.");
  rmSync(path("banned.txt"));

  await asAdaAtOffice();
  await click("I lost my phone");
  await printed(/Revoked credentials: 1/);
  await visit(address(3000));
  expect(await refusedByWallet(page, "Log in")).toMatch(/revoked|withdrawn/);
  await shows("Your wallet did not log you in.");
});

test("the clinic's tutorial opens records to the right staff, and shuts two leavers out", async () => {
  const { follow, address, path } = await openTutorial("clinic", workspaces.clinic);
  const { page, visit, click, shows } = await openPage();
  async function read(name) {
    await page.getByLabel("Record").fill(name);
    await click("Read");
  }

  await follow(1, 2, 3, 4, 5);
  await visit(address(3000));
  await page.getByLabel("Your key").setInputFiles(path("al.retrieval"));
  await page.getByLabel("Your token").setInputFiles(path("al.token"));
  await read("7.abe");
  await shows("Blood type AB");
  await read("8.abe");
  await shows("NOT_SATISFIED");

  await follow(6);
  await read("7.abe");
  await shows("DECLINED");

  await follow(7);
});
