import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error("The tests need Chromium. Install it, or set ABKE_CHROMIUM to Chrome's program");
  return found;
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: process.env.ABKE_CHROMIUM ?? findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
