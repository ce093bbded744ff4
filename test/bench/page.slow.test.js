import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { buildDemo } from "../../scripts/build-demo.mjs";
import { launchBrowser } from "../support/browser.js";

const unbuilt = new Set();
let demo;
let browser;

beforeAll(async () => {
  demo = await (await buildDemo("demo-benchmarks")).startDemo({ port: 0, unbuilt });
  browser = await launchBrowser();
});

afterAll(async () => {
  await browser?.close();
  await demo?.close();
});

async function open(length, titles, { curve = "" } = {}) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const errors = [];
  page.setDefaultTimeout(110_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(`${demo.url}/benchmarks`);
  await page.getByLabel("Length").selectOption(length);
  await page.getByLabel("Curve").selectOption(curve);
  for (const box of await page.getByRole("checkbox", { disabled: false }).all()) await box.uncheck();
  for (const title of titles) await page.getByLabel(title, { exact: true }).check();

  const status = page.getByRole("status");
  async function ended() {
    await status.filter({ hasNotText: /^Running/ }).waitFor();
    return status.textContent();
  }
  async function downloaded() {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download results").click()]);
    return JSON.parse(readFileSync(await download.path(), "utf8"));
  }
  const press = (name) => page.getByRole("button", { name }).click();
  return { page, errors, press, ended, downloaded };
}

test("the page logs in and encrypts in workers, though Enter is pressed twice, and its charts follow a resize", async () => {
  const { page, errors, ended, downloaded } = await open("quick", ["Encryption", "Attributes against gates"]);
  await page.getByRole("button", { name: "Run" }).focus();
  let workers = 0;
  page.on("worker", (worker) => worker.url().includes("benchmarks") && workers++);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  expect(await ended()).toBe("Done.");
  // One for each of the five cases, and one that makes keys for the attributes that are new.
  expect(workers).toBeLessThanOrEqual(6);
  expect(await page.locator(".result svg").count()).toBe(2);
  expect(await page.locator("dt").allTextContents()).toEqual(expect.arrayContaining(["P", "keygen", "client unlinks"]));

  const [encryption, paper] = (await downloaded()).suites;
  expect(encryption.rows.map(({ figures }) => figures.decrypt.inP > 0)).toEqual([true, true, true, true]);
  expect(paper.rows[0].figures["server sends"].value).toBeGreaterThan(16 * 1000);

  const chartFits = () =>
    page
      .locator(".result svg")
      .first()
      .evaluate((svg) => svg.viewBox.baseVal.width === svg.parentElement.clientWidth);
  for (const width of [1000, 320]) {
    await page.setViewportSize({ width, height: 700 });
    await expect.poll(chartFits, { timeout: 30_000 }).toBe(true);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  expect(errors).toEqual([]);
});

test("a paper's table runs on a new curve, and what it has measured outlasts Back and Stop", async () => {
  const title = "Zavattoni and others, Table IV, on BN382";
  const { page, errors, press, ended, downloaded } = await open("full", [title], { curve: "bn382" });
  expect(await page.getByLabel("Logins", { exact: true }).isDisabled()).toBe(true);
  await press("Run");
  const cell = page.getByRole("cell", { name: "paper: 652 kcycles" });
  await cell.waitFor();
  expect(await page.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0.5);

  await page.goto(demo.url);
  await page.goBack();
  expect(await ended()).toBe("Stopped, since you left the page. What was measured until then is below.");
  expect(await page.getByLabel(title).isChecked()).toBe(true);
  expect(await page.locator(".result .notice").textContent()).toContain("The run ended before");

  await press("Run");
  await expect.poll(() => page.workers().length, { timeout: 60_000 }).toBeGreaterThan(0);
  await press("Stop");
  await page.keyboard.press("Enter");
  expect(await ended()).toBe("Stopped. Nothing was measured. The results below are from an earlier run.");
  await expect.poll(() => page.workers().length, { timeout: 60_000 }).toBe(0);
  expect(await cell.count()).toBe(1);
  const [{ rows, unfinished }] = (await downloaded()).suites;
  expect([rows[0].figures["bare decrypt"].inP > 0, unfinished]).toEqual([true, true]);
  expect(errors).toEqual([]);
});

test("a run that loses its server keeps its figures, and one that has none is not done", async () => {
  const { page, press, ended, downloaded } = await open("quick", ["BLS* signatures", "Green and others, Figure 8"]);
  let workers = 0;
  await page.route("**/benchmarks.worker.js", (route) => (++workers > 1 ? route.abort() : route.continue()));
  await press("Run");
  expect(await ended()).toBe("The run ended, but 2 of its 3 rows failed.");
  expect(await page.locator(".notice.bad").textContent()).toContain("server does not answer");
  expect((await downloaded()).suites[0].rows[0].figures.sign.value).toBeGreaterThan(0);

  await press("Run");
  expect(await ended()).toMatch(/^The run failed: The demo’s server does not answer.* Nothing was measured\./);
  expect(await page.locator("main").textContent()).not.toContain("NaN");
});

test("a paper's table says so while its code is being built", async () => {
  unbuilt.add("reference");
  onTestFinished(() => unbuilt.clear());
  const { press, ended } = await open("quick", ["ABE Squared, Table 1"], { curve: "bn254" });
  await press("Run");
  expect(await ended()).toContain("is still building");
});

test("the demo starts no login but those on its list", async () => {
  const ask = (name) => fetch(`${demo.url}/benchmarks/bls12-381/elh/${name}`, { method: "POST" });
  expect((await ask("4000-2000000")).status).toBe(404);
  expect((await (await ask("10-1000")).json()).credentials).toHaveLength(1);
});
