import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Authority, encrypt } from "abke/abe";
import { expect, test } from "vitest";
import {
  expectNoInjectedMarkup,
  expectNoOverflow,
  expectText,
  MARKUP,
  PHONE,
  press,
  serveDemo,
  tabTo,
} from "./support.js";

const site = serveDemo("encryption");

/** Chromium logs the 409 with which a proxy asks for a key that it has not seen. */
const UNKNOWN_KEY = /status of 409/;

const keyOf = (page, name) => page.locator(".key", { hasText: name });
const ableKeys = (page) => expect.poll(() => page.locator(".meets h3").allInnerTexts(), { timeout: 60_000 });

async function tryKey(page, name) {
  await press(keyOf(page, name), "Try key");
  return keyOf(page, name).locator(".notice").innerText();
}

async function download(page, scope, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(scope, button)]);
  return { name: file.suggestedFilename(), buffer: await readFile(await file.path()) };
}

async function seal(page) {
  await page.getByRole("button", { name: "Encrypt", exact: true }).click();
  await page.locator("#status .good").waitFor();
}

function choose(page, file, input = "#file") {
  return page.locator(input).setInputFiles({ mimeType: "application/octet-stream", ...file });
}

test("the forecast follows the policy, and real decryption agrees with it", async () => {
  const page = await site.open("/encryption");
  await ableKeys(page).toEqual(["Dr Okafor", "Nurse Mira"]);
  expect(await tryKey(page, "Dr Okafor")).toMatch(/^Nothing is locked yet/);
  await seal(page);
  expect(await tryKey(page, "Dr Okafor")).toContain("Patient 4711");
  expect(await tryKey(page, "Nurse Mira")).toContain("Patient 4711");
  expect(await tryKey(page, "Nurse Tom")).toMatch(/Stays shut.*on_duty/);
  expect(await tryKey(page, "Porter Jo")).toMatch(/Stays shut.*clearance >= 3/);

  await page.locator("#policy").fill("nurse and clearance > 3");
  await ableKeys(page).toEqual(["Nurse Tom"]);
  expect(await page.locator(".key .notice").count()).toBe(0);
  await page.getByLabel("Note", { exact: true }).fill("Allergic to penicillin");
  await seal(page);
  expect(await tryKey(page, "Nurse Tom")).toContain("Allergic to penicillin");
  expect(await tryKey(page, "Dr Okafor")).toContain("Stays shut");

  await page.locator("#policy").fill("nurse or ?");
  await expectText(page.locator("#policy-verdict")).toMatch(/line 1, column 10/i);
  await ableKeys(page).toEqual([]);
  await page.locator("#encrypt").click();
  await page.locator("#policy:focus").waitFor();
  expect(await page.locator("#sealed").isVisible()).toBe(false);
});

test("a file is downloaded encrypted, and opens on a later visit unless it was changed", async () => {
  const page = await site.open("/encryption");
  const scan = { name: "scan.bin", buffer: randomBytes(200_000) };
  await choose(page, scan);
  await press(page, "Any nurse");
  await seal(page);
  const sealed = await download(page, page, "Download the encrypted file");
  expect(sealed.name).toBe("scan.bin.abe");
  expect(sealed.buffer.includes(scan.buffer.subarray(0, 32))).toBe(false);

  await press(page, "Heart record");
  await page.reload();
  await choose(page, sealed);
  await page.locator("#loaded").waitFor();
  expect(await page.locator("#encrypt").isDisabled()).toBe(true);
  await ableKeys(page).toEqual(["Nurse Mira", "Nurse Tom"]);
  expect(await tryKey(page, "Nurse Tom")).toContain("Opened");
  const opened = await download(page, keyOf(page, "Nurse Tom"), "Download");
  expect(opened.name).toBe(scan.name);
  expect(opened.buffer.equals(scan.buffer)).toBe(true);

  await choose(page, { ...sealed, buffer: sealed.buffer.subarray(0, -1) }, "#file-to-open");
  expect(await tryKey(page, "Nurse Mira")).toMatch(/Stays shut. The file is damaged/);

  for (const [file, input, message] of [
    [{ name: "renamed", buffer: sealed.buffer.subarray(0, 40) }, "#file", /renamed is damaged/],
    [{ ...scan, name: "scan.abe" }, "#file", /scan.abe is damaged, or is not an encrypted file/],
    [scan, "#file-to-open", /scan.bin was never encrypted/],
  ]) {
    await choose(page, file, input);
    await page.getByText(message).waitFor();
    expect(await tryKey(page, "Nurse Mira")).toMatch(/^Nothing is locked yet/);
  }

  const { publicKey } = await Authority.create();
  await choose(page, { name: "theirs.abe", buffer: Buffer.from(await encrypt(publicKey, "nurse", "theirs")) });
  await expectText(keyOf(page, "Nurse Mira").locator(".forecast")).toMatch(/another clinic/);
  await ableKeys(page).toEqual([]);
  expect(await tryKey(page, "Nurse Mira")).toMatch(/Stays shut.*another clinic/);
});

test("a partner opens what is shared, and a leaver only what was locked before", async () => {
  const page = await site.open("/encryption");
  await seal(page);
  expect(await tryKey(page, "Kim")).toMatch(/Stays shut.*not shared/);
  await page.getByLabel("Share it with the partner").check();
  await page.locator("#sealed").waitFor({ state: "hidden" });
  await seal(page);
  expect(await tryKey(page, "Kim")).toContain("Patient 4711");

  await press(page, "Nurse Mira leaves");
  await expectText(page.locator("#stale")).toMatch(/^Nurse Mira can still open this file/);
  expect(await tryKey(page, "Nurse Mira")).toContain("Patient 4711");
  await press(page, "Encrypt it again");
  await ableKeys(page).toEqual(["Dr Okafor", "Kim, at the partner lab"]);
  expect(await tryKey(page, "Nurse Mira")).toMatch(/Stays shut.*staff number/);
  for (const name of ["Dr Okafor", "Kim"]) expect(await tryKey(page, name)).toContain("Patient 4711");

  await press(page, "Any nurse");
  await page.locator("#sealed").waitFor({ state: "hidden" });
  await seal(page);
  expect(await tryKey(page, "Nurse Mira")).toMatch(/Stays shut.*staff number/);
  expect(await tryKey(page, "Nurse Tom")).toContain("Patient 4711");
});

test("Back keeps the work and the keys, and a silent proxy is waited for in sight", async () => {
  const page = await site.open("/encryption");
  await choose(page, { name: "mine.txt", buffer: Buffer.from("my own words") });
  await press(page, "Any nurse");
  await page.getByText("Make another key").click();
  await page.getByRole("checkbox", { name: "nurse" }).check();
  await press(page, "Make the key");
  await press(page, "Nurse Tom leaves");
  await page.getByLabel("Let a proxy").check();
  await seal(page);

  await page.goto("about:blank");
  await page.goBack();
  await expectText(page.locator("#sealed")).toContain("mine.txt.abe");
  await expectText(page.locator("#file-name")).toContain("mine.txt");
  await ableKeys(page).toEqual(["Nurse Mira", "Dr Lindqvist"]);
  expect(await page.locator("#policy").inputValue()).toBe("nurse");

  await page.route("**/proxy/**", () => {});
  const trying = tryKey(page, "Dr Lindqvist");
  await page.getByText("Waiting for the proxy").waitFor();
  expect(await trying).toMatch(/proxy did not answer within 8 seconds[\s\S]*my own words/);

  await press(page, "Start again");
  await ableKeys(page).toEqual(["Dr Okafor", "Nurse Mira"]);
});

test("each scheme opens through the proxy, which is sent no content", async () => {
  const page = await site.open("/encryption", { allowed: UNKNOWN_KEY });
  const sent = [];
  page.on("response", (response) => {
    if (response.url().endsWith("/transform") && response.ok()) sent.push(response.request().postDataBuffer().length);
  });
  await choose(page, { name: "long.txt", buffer: Buffer.from("pulse ".repeat(20_000)) });
  await page.getByLabel("Let a proxy").check();

  const schemes = await page.locator("#scheme option").evaluateAll((options) => options.map(({ value }) => value));
  expect(schemes).toHaveLength(6);
  for (const scheme of schemes) {
    await page.getByLabel("Scheme").selectOption(scheme);
    await page.locator("#sealed").waitFor({ state: "hidden" });
    await seal(page);
    expect(await tryKey(page, "Nurse Mira")).toMatch(/[\d.]+ m?s alone, and [\d.]+ m?s with the proxy[\s\S]*pulse/);
    await expectText(page.locator("#sealed")).toContain(`${scheme} on bls12-381`);
  }
  expect(sent).toHaveLength(3 * schemes.length);
  expect(Math.max(...sent)).toBeLessThan(10_000);
});

test("on a phone, markup in a policy, a dropped file or a name stays text, and nothing overflows", async () => {
  const page = await site.open("/encryption", PHONE);
  await page.locator("#policy").fill(`"${MARKUP}"`);
  await expectText(page.locator("#policy-verdict")).toContain("<img");
  await expectNoInjectedMarkup(page);
  await press(page, "Any nurse");

  const name = `${MARKUP}${"w".repeat(100)}.html`;
  const dataTransfer = await page.evaluateHandle(
    ([content, name]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], name));
      return transfer;
    },
    [MARKUP, name],
  );
  await page.dispatchEvent("#drop", "drop", { dataTransfer });
  await expectText(page.locator("#file-name")).toContain(name);

  await page.getByText("Make another key").click();
  await page.getByLabel("Name").fill(MARKUP);
  await page.getByRole("checkbox", { name: "nurse" }).check();
  await press(page, "Make the key");
  await ableKeys(page).toEqual(["Nurse Mira", "Nurse Tom", MARKUP]);
  await seal(page);
  expect(await tryKey(page, MARKUP)).toContain(MARKUP);
  await expectText(page.locator("#sealed")).toContain(name);
  await expectNoInjectedMarkup(page);
  await expectNoOverflow(page);
});

test("the keyboard alone writes a policy, reaches the file picker, encrypts and opens", async () => {
  const page = await site.open("/encryption");
  const { keyboard } = page;
  await tabTo(page, page.locator("#policy"));
  await keyboard.press("ControlOrMeta+A");
  await keyboard.type("ward_3");
  await tabTo(page, page.locator("#file"));
  await tabTo(page, page.getByRole("button", { name: "Encrypt", exact: true }));
  await keyboard.press("Enter");
  await tabTo(page, page.getByRole("button", { name: "Try key of Porter Jo" }));
  await keyboard.press("Space");
  await expectText(keyOf(page, "Porter Jo")).toContain("Patient 4711");
});
