import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { root } from "../../scripts/shell.mjs";
import { launchBrowser } from "../support/browser.js";
import { throughWallet } from "../support/pop-up.js";
import { expectText, press } from "./support.js";

const DEFAULT_PORT = 4180;
const NOT_SOURCE = [".git", "node_modules", "dist", "build", "rust/target"];

/** The sources with nothing built. It shares the installed packages, so that it needs no registry. */
function cleanCopy() {
  const folder = mkdtempSync(join(tmpdir(), "abke-start-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(root, folder, { recursive: true, filter: (path) => !NOT_SOURCE.includes(relative(root, path)) });
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  return folder;
}

async function printedAddress(child) {
  for await (const line of createInterface(child.stdout)) {
    const address = /http:\/\/\S+/.exec(line);
    if (address) return new URL(address[0]);
  }
  throw new Error("npm start ended without printing an address");
}

test("npm start builds a clean copy, steps aside from a taken port, and serves its pages", {
  timeout: 600_000,
}, async () => {
  // If something else has the port, that does as well.
  const squatter = createServer().on("error", () => {});
  onTestFinished(() => squatter.close());
  squatter.listen(DEFAULT_PORT, "127.0.0.1");

  const options = { cwd: cleanCopy(), env: { ...process.env, PORT: "" }, stdio: ["ignore", "pipe", "inherit"] };
  const npm = spawn("npm", ["start"], { ...options, detached: true });
  const exited = once(npm, "exit");
  onTestFinished(async () => {
    // To the whole group, as Ctrl-C does.
    if (npm.exitCode === null) process.kill(-npm.pid, "SIGINT");
    await exited;
  });
  const address = await printedAddress(npm);
  expect(address.port).not.toBe(String(DEFAULT_PORT));

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(address.href);
  await page.getByRole("link", { name: "Get an ID card" }).click();
  await throughWallet(page, "Get ID card", "Add");
  await page.getByRole("link", { name: "the forum" }).click();
  await throughWallet(page, "Sign in", "Approve");
  await expectText(page.locator("#account")).toContain("Your account is");

  // The other pages are built behind the first. Until then, a page that waits stands in for each.
  page.setDefaultTimeout(300_000);
  await page.getByRole("link", { name: "Club" }).click();
  await page.getByRole("radio", { name: "Your policy" }).check();
  await expectText(page.locator("#policy-verdict")).toContain("at least 21");
  await page.getByRole("link", { name: "Tour" }).click();
  await page.getByRole("link", { name: "Encryption" }).click();
  await page.locator(".meets h3").first().waitFor();
  await press(page, /^Encrypt$/);
  await page.locator("#status .good").waitFor();
  await page.getByRole("link", { name: "Benchmarks" }).click();
  await page.getByRole("button", { name: "Run" }).waitFor();
  const shipped = (folder) => readdirSync(join(folder, "dist/engine/generated"));
  expect(shipped(options.cwd)).toEqual(shipped(root));
});

test("a PORT that is not a port is refused before any build", () => {
  const options = { cwd: root, env: { ...process.env, PORT: "80a" }, stdio: "pipe" };
  expect(() => execFileSync(process.execPath, ["scripts/start.mjs"], options)).toThrow("PORT must be a whole number");
});
