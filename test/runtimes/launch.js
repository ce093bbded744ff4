// Points Firefox or WebKit at a page on loopback, with a new profile. Each gives a function that ends the browser.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../package/project.js";
import { locate } from "../support/requirements.js";

/** No telemetry, updates or background fetching. With no name resolved, whatever is left reaches no other machine. */
const FIREFOX_SETTINGS = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "app.update.auto": false,
  "browser.newtabpage.enabled": false,
  "browser.region.update.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.search.update": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "toolkit.telemetry.unified": false,
};

/** Starts a program in a process group of its own, so that its helpers end with it. */
function start(command, args, home, env) {
  const child = spawn(command, args, {
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
    env: { PATH: process.env.PATH, HOME: home, ...env },
  });
  const exited = once(child, "exit");
  async function stop(signal) {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
    await exited;
  }
  return { stdout: child.stdout.resume(), stop };
}

const remove = (folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

export function openInFirefox(url) {
  const home = temporaryFolder();
  const settings = Object.entries(FIREFOX_SETTINGS).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`);
  writeFileSync(join(home, "user.js"), settings.join(""));
  const args = ["--headless", "--no-remote", "--profile", home, url];
  const firefox = start(locate("firefox"), args, home, { MOZ_CRASHREPORTER_DISABLE: "1" });
  return () => firefox.stop("SIGKILL").then(() => remove(home));
}

/** WebKitGTK's own small browser fetches nothing but its page. It needs a display. */
export async function openInWebKit(url) {
  const home = temporaryFolder();
  const screen = start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], home);
  const [display] = await once(screen.stdout, "data");
  const webkit = start(locate("webkit"), [url], home, {
    DISPLAY: `:${String(display).trim()}`,
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    DBUS_SYSTEM_BUS_ADDRESS: "disabled:",
    NO_AT_BRIDGE: "1",
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
  });
  return async () => {
    await webkit.stop("SIGKILL");
    await screen.stop("SIGTERM");
    remove(home);
  };
}
