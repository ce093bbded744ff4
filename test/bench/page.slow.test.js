import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { buildDemo } from "../../scripts/build-demo.mjs";
import { launchBrowser } from "../support/browser.js";

let demo;
let browser;

beforeAll(async () => {
  demo = await (await buildDemo("demo-benchmarks")).startDemo({ port: 0 });
  browser = await launchBrowser();
});

afterAll(async () => {
  await browser?.close();
  await demo?.close();
});

async function start(length, titles) {
  const page = await browser.newPage();
  const errors = [];
  page.setDefaultTimeout(110_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(`${demo.url}/benchmarks`);
  await page.getByLabel("Length").selectOption(length);
  for (const box of await page.getByRole("checkbox").all()) await box.uncheck();
  for (const title of titles) await page.getByLabel(title, { exact: true }).check();
  await page.getByRole("button", { name: "Run" }).click();
  return { page, errors, ended: (text) => page.getByRole("status").filter({ hasText: text }).waitFor() };
}

test("the page logs in and encrypts in workers, draws the results, and saves them", async () => {
  const { page, errors, ended } = await start("quick", ["Encryption", "Attributes against gates"]);
  await ended(/Done|failed/);
  expect(await page.locator(".notice.bad").allTextContents()).toEqual([]);
  expect(await page.locator(".result svg").count()).toBe(2);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download results").click()]);
  const [encryption, paper] = JSON.parse(readFileSync(await download.path(), "utf8")).suites;
  expect(encryption.rows.map(({ figures }) => figures.decrypt.inP > 0)).toEqual([true, true, true, true]);
  expect(paper.rows[0].figures["server sends"].value).toBeGreaterThan(16 * 1000);
  expect(errors).toEqual([]);
});

test("Stop ends every worker, and the page can run again", async () => {
  const { page, errors, ended } = await start("full", ["Schemes at 100 attributes"]);
  await expect.poll(() => page.workers().length, { timeout: 60_000 }).toBeGreaterThan(1);
  await page.getByRole("button", { name: "Stop" }).click();
  await ended("Stopped");
  await expect.poll(() => page.workers().length, { timeout: 60_000 }).toBe(0);
  expect(await page.getByRole("button", { name: "Run" }).isEnabled()).toBe(true);
  expect(errors).toEqual([]);
});

test("the demo starts no login but those on its list", async () => {
  const ask = (name) => fetch(`${demo.url}/benchmarks/bls12-381/elh/${name}`, { method: "POST" });
  expect((await ask("4000-2000000")).status).toBe(404);
  expect((await (await ask("10-1000")).json()).credentials).toHaveLength(1);
});
