// What the README promises of an installed package, whichever way it was installed.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import express from "express";
import { expect, onTestFinished } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { blocksIn, promisedOutput } from "../support/markdown.js";
import { throughWallet } from "../support/pop-up.js";
import { node, run, startServer } from "../support/programs.js";
import { ADULT, createIssuer, newVisitor, startWorld } from "../wallet/support.js";

const inReadme = (project, language) =>
  blocksIn(readFileSync(join(project, "node_modules/abke/README.md"), "utf8"), language);

async function startWallet(project) {
  const wallet = await startServer(["node_modules/.bin/abke", "wallet", "--port", "0"], project);
  onTestFinished(wallet.close);
  return wallet.url;
}

export async function expectProgramsRun(project) {
  const programs = inReadme(project, "js");
  expect(programs.length).toBeGreaterThanOrEqual(2);
  for (const code of programs) {
    writeFileSync(join(project, "readme.mjs"), code);
    expect(await node(["readme.mjs"], { cwd: project })).toEqual({ stdout: promisedOutput(code), stderr: "" });
  }
}

export async function expectCommandsRun(project) {
  const commands = inReadme(project, "sh").find((block) => block.startsWith("npx abke"));
  writeFileSync(join(project, "record.pdf"), "a record");
  // If the command were missing, npx would otherwise fetch a package of that name.
  await run("sh", ["-ec", `export npm_config_yes=false npm_config_offline=true\n${commands}`], { cwd: project });
  expect(readFileSync(join(project, "copy.pdf"), "utf8")).toBe("a record");
}

export async function expectWalletServed(project) {
  const url = await startWallet(project);
  const worker = await (await fetch(`${url}/service-worker.js`)).text();
  const files = JSON.parse(/^const FILES = (.*);/.exec(worker)[1]);
  expect(files).toEqual(expect.arrayContaining(["./", "wallet.js", "wallet.css", "visitor-bls12-381.wasm.js"]));
  for (const file of files) expect((await fetch(`${url}/${file}`, { method: "HEAD" })).status, file).toBe(200);
}

/** The page and the wallet are the installed package's. The issuer and the login server are the checkout's. */
export async function expectPageLogsIn(project) {
  const [wallet, world, browser, issuer] = await Promise.all([
    startWallet(project),
    startWorld(),
    launchBrowser(),
    createIssuer({ pseudonyms: false }),
  ]);
  onTestFinished(() => browser.close().finally(world.close));
  const [html] = inReadme(project, "html");
  const [, greeting] = /receive\(\)\); \/\/ (.*)/.exec(html);
  const imports = '<script type="importmap">{ "imports": { "abke/wallet": "/installed/browser/wallet.js" } }</script>';
  world.app.use("/installed", express.static(join(project, "node_modules/abke/dist")));
  world.app.get("/readme", (_, response) => response.send(imports + html.replace("http://127.0.0.1:8082", wallet)));
  await world.serve("shop", issuer, { path: "/login", onSession: (session) => session.send(greeting) });

  const visitor = await newVisitor(browser, { ...world, wallet });
  await visitor.add("gov", issuer, ADULT);
  const page = await visitor.context.newPage();
  await page.goto(`${world.origin("shop")}/readme`);
  await throughWallet(page, "Log in", "Approve");
  await expect.poll(() => page.locator("body").innerText(), { timeout: 60_000 }).toContain(greeting);
}
