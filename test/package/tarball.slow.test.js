import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { Issuer } from "abke";
import { Authority } from "abke/abe";
import { createServer } from "abke/server";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { brokenLinks } from "../support/links.js";
import { node, root, run, tool, workingFiles } from "../support/programs.js";
import { lacks } from "../support/requirements.js";
import { esbuild, esbuildOneFile, plainScript, unminifiedScript, viteBuild, viteDev, webpack } from "./bundlers.js";
import { createProject, NODE_OUTPUT, temporaryFolder } from "./project.js";
import { expectCommandsRun, expectPageLogsIn, expectProgramsRun, expectWalletServed } from "./readme.js";

const PAGE_BUDGET_BYTES = 350_000;

let folder, tarball, project, installed;

const read = (file) => readFileSync(join(installed, file), "utf8");
const packedModule = (file) => /"(.+)"/.exec(read(file))[1];

function installedFiles() {
  return readdirSync(installed, { recursive: true }).filter((file) => statSync(join(installed, file)).isFile());
}

beforeAll(async () => {
  folder = temporaryFolder();
  // Packs a copy, with no scripts to run: some versions of npm would rebuild dist/ even under --ignore-scripts.
  const source = join(folder, "source");
  for (const file of [...workingFiles(), "dist"]) cpSync(join(root, file), join(source, file), { recursive: true });
  await run("npm", ["pkg", "delete", "scripts.prepare"], { cwd: source });
  tarball = join(source, (await run("npm", ["pack", "--ignore-scripts"], { cwd: source })).stdout.trim());
  project = join(folder, "site");
  installed = join(project, "node_modules", "abke");
  await createProject(project, tarball, "--ignore-scripts");
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe("the tarball", () => {
  test("holds the built code, the manual, the examples and the licences, and nothing else", () => {
    const wanted =
      /^(dist\/.+\.(js|d\.ts)|dist\/workerd\/.+\.wasm|dist\/wallet\/static\/.+\.(html|css|svg)|docs\/.+\.(md|svg|png)|examples\/.+\.(md|jsx?|html)|(README|CHANGELOG|CONTRIBUTING|SECURITY)\.md|LICENSE-(MIT|APACHE)|package\.json)$/;
    expect(installedFiles().filter((file) => !wanted.test(file))).toEqual([]);
    expect(installedFiles()).toEqual(expect.arrayContaining(["README.md", "LICENSE-MIT", "docs/api.md"]));
  });

  test("is at most 12 MB", () => expect(statSync(tarball).size).toBeLessThanOrEqual(12_000_000));

  test("has all that its Markdown links to", () => {
    expect(brokenLinks(installed, installedFiles())).toEqual([]);
  });

  test("names no path of the machine that built it, in its WebAssembly either", () => {
    const leaks = installedFiles().filter((file) => {
      const content = file.endsWith(".wasm.js") ? gunzipSync(Buffer.from(packedModule(file), "base64")) : read(file);
      return [root, `${homedir()}/`].some((path) => content.includes(path));
    });
    expect(leaks).toEqual([]);
  });

  test("has no install script, and nor has any dependency", () => {
    const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
    expect(Object.keys(packages)).toContain("node_modules/abke");
    expect(Object.keys(packages).filter((name) => packages[name].hasInstallScript)).toEqual([]);
  });

  test("passes publint", async () => {
    expect((await node([tool("publint"), "run", tarball, "--strict"])).stdout).toContain("All good");
  });

  test("passes attw", async () => {
    // attw does not know that every supported Node can `require` an ES module.
    const { stdout } = await node([tool("attw"), tarball, "--ignore-rules", "cjs-resolves-to-esm"]);
    expect(stdout).toContain("No problems found");
  });

  test("has types that compile in a browser project without @types/node", async () => {
    cpSync(join(root, "test/types/browser.ts"), join(project, "browser.ts"));
    const compilerOptions = { strict: true, noEmit: true, module: "preserve", lib: ["es2022", "dom"], types: [] };
    writeFileSync(join(project, "types.json"), JSON.stringify({ compilerOptions, files: ["browser.ts"] }));
    expect((await node([tool("tsc"), "--project", "types.json"], { cwd: project })).stdout).toBe("");
  });
});

describe("in Node", () => {
  test.each(["import", "require"])("it logs in and encrypts under %s", async (loader) => {
    expect((await node(["node.cjs", loader], { cwd: project })).stdout).toBe(NODE_OUTPUT);
  });

  test("importing it, as server-side rendering does, does nothing", async () => {
    const entries = ["abke", "abke/abe", "abke/store", "abke/wallet", "abke/hazmat"];
    expect(await node(["import-only.js", ...entries], { cwd: project })).toEqual({ stdout: "[]\n", stderr: "" });
  });
});

describe("as the README says", () => {
  test("the README's programs print what they say", () => expectProgramsRun(project));
  test("the README's commands encrypt and decrypt", () => expectCommandsRun(project));
  test("abke wallet serves each of the wallet's files", () => expectWalletServed(project));
  test.skipIf(lacks("chromium"))("the README's page logs in through that wallet", () => expectPageLogsIn(project));
});

describe.skipIf(lacks("chromium"))("in Chromium", () => {
  let browser, server, input;

  beforeAll(async () => {
    browser = await launchBrowser();
    const issuer = await Issuer.create({ name: "gov", schema: { born: "date" } });
    const authority = await Authority.create();
    server = await createServer({
      issuers: [issuer.publicKey],
      policy: "born <= today - 18 years",
      port: 0,
      workers: 0,
      async onSession(session) {
        for await (const message of session) await session.send(`${message} yourself`);
      },
    });
    input = {
      url: server.url,
      credential: (await issuer.issue({ born: "1990-04-01" })).toText(),
      publicKey: authority.publicKey.toText(),
      key: (await authority.issue(["nurse"])).toText(),
    };
  });

  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  /** Runs a job of app/main.js in a new page. Gives its result or its error's code, and all that the page fetched. */
  async function visit(site, job) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const bodies = [];
    if (job !== "worker") page.on("response", (response) => bodies.push(response.body()));
    await page.goto(site.page);
    const result = await page.evaluate(
      ([job, input]) => globalThis.jobs[job](input).catch((error) => error.code ?? String(error)),
      [job, input],
    );
    return { result, bodies: await Promise.all(bodies) };
  }

  /** Goes by content, since bundlers rename files. */
  function modulesIn(bodies) {
    const isFetched = (file) => bodies.some((body) => body.includes(packedModule(file).slice(-200)));
    const files = installedFiles().filter((file) => file.endsWith(".wasm.js"));
    return files.filter(isFetched).map((file) => /([^/]+)\.wasm\.js/.exec(file)[1]);
  }

  describe.each([
    { name: "vite build", start: viteBuild, splits: true },
    { name: "vite dev", start: viteDev },
    { name: "webpack", start: webpack, splits: true },
    { name: "esbuild", start: esbuild, splits: true },
    { name: "esbuild without splitting", start: esbuildOneFile },
    { name: "a plain script", start: plainScript, splits: true },
    { name: "a plain script, unminified", start: unminifiedScript },
  ])("$name", ({ name, start, splits }) => {
    let site;
    beforeAll(async () => {
      site = await start(project);
    });
    afterAll(() => site?.close());

    test.for([
      { job: "login", expected: "hello yourself", module: "visitor-bls12-381" },
      { job: "encryption", expected: "a record", module: "abe-bls12-381" },
    ])(
      `runs the $job page${splits ? ", which fetches one module and keeps to its budget" : ""}`,
      async (page, context) => {
        const { result, bodies } = await visit(site, page.job);
        expect(result).toBe(page.expected);
        if (!splits) return;
        expect(modulesIn(bodies)).toEqual([page.module]);
        const bytes = bodies.reduce((sum, body) => sum + gzipSync(body).length, 0);
        await context.annotate(`${name}, ${page.job}: ${bytes} bytes gzipped`);
        expect(bytes).toBeLessThanOrEqual(PAGE_BUDGET_BYTES);
      },
    );

    test("runs both in a Web Worker", async () => {
      expect((await visit(site, "worker")).result).toEqual(["hello yourself", "a record"]);
    });
  });

  test.each(["login", "encryption"])("without 'wasm-unsafe-eval', %s gives UNSUPPORTED_PLATFORM", async (job) => {
    const site = await plainScript(project, "script-src 'self'");
    onTestFinished(site.close);
    expect((await visit(site, job)).result).toBe("UNSUPPORTED_PLATFORM");
  });
});
