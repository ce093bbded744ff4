import { chromium } from "playwright-core";
import { locate } from "./requirements.js";

export function launchBrowser() {
  const executablePath = locate("chromium");
  if (!executablePath) throw new Error("This needs Chromium. Install it, or set ABKE_CHROMIUM to Chrome's program");
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
}
