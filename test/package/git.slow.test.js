import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { node, root, run, workingFiles } from "../support/programs.js";
import { lacks } from "../support/requirements.js";
import { createProject, NODE_OUTPUT, temporaryFolder } from "./project.js";
import { expectCommandsRun, expectPageLogsIn, expectProgramsRun, expectWalletServed } from "./readme.js";

// Each build here finds the modules in the cache, where the checkout's own build left them.
const TIMEOUT = 400_000;

let folder, repository;

beforeAll(async () => {
  folder = temporaryFolder();
  repository = join(folder, "abke");
  for (const file of workingFiles()) cpSync(join(root, file), join(repository, file));
  const settings = ["user.name=test", "user.email=test@example.org", "commit.gpgsign=false"].flatMap((s) => ["-c", s]);
  for (const args of [["init"], ["add", "."], ["commit", "-m", "The working files"]]) {
    await run("git", [...settings, ...args], { cwd: repository });
  }
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe("installed from a git URL", () => {
  let project;
  beforeAll(() => {
    project = join(folder, "site");
    return createProject(project, `git+${pathToFileURL(repository)}`);
  }, TIMEOUT);

  test("it logs in and encrypts", async () => {
    expect((await node(["node.cjs", "import"], { cwd: project })).stdout).toBe(NODE_OUTPUT);
  });
  test("the README's programs print what they say", () => expectProgramsRun(project));
  test("the README's commands encrypt and decrypt", () => expectCommandsRun(project));
  test("abke wallet serves each of the wallet's files", () => expectWalletServed(project));
  test.skipIf(lacks("chromium"))("the README's page logs in through that wallet", () => expectPageLogsIn(project));
});

test("in a clean clone `npm ci` builds nothing, and `npm pack` builds and prints only the file's name", {
  timeout: TIMEOUT,
}, async () => {
  await run("npm", ["ci", "--prefer-offline", "--no-audit"], { cwd: repository });
  expect(existsSync(join(repository, "dist"))).toBe(false);

  const { stdout } = await run("npm", ["pack"], { cwd: repository });
  expect(stdout).toMatch(/^abke-[\w.-]+\.tgz\n$/);
  const listing = await run("tar", ["-tzf", stdout.trim()], { cwd: repository });
  expect(listing.stdout).toContain("package/dist/engine/generated/login-bls12-381.wasm.js");
});
