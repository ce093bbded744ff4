// What some tests need from the machine. Where one is missing, those tests are skipped and `npm test` says so.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { cache } from "../../scripts/shell.mjs";

/** Lists the runtimes that come from npm. They take 500 MB, so they are kept out of the project's own lock file. */
export const TOOLS_SOURCE = fileURLToPath(new URL("../runtimes/tools", import.meta.url));

const toolsHash = createHash("sha256").update(readFileSync(join(TOOLS_SOURCE, "package-lock.json")));

/** Where `npm test` installs them. */
export const TOOLS = join(cache, `runtimes-${toolsHash.digest("hex").slice(0, 12)}`);

/** Where it installs Node 24, which stays off PATH. */
export const NODE_24 = join(cache, "node-24");

/** @param {string[]} names the names that a program goes by */
function onPath(...names) {
  const folders = [...(process.env.PATH?.split(delimiter) ?? []), "/usr/sbin"];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** @param {string} path */
const ifPresent = (path) => (existsSync(path) ? path : undefined);

/** @param {string} path */
const inShared = (path) => fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));

/**
 * A file in whichever child of a folder has it, where that is named for a version or a platform.
 * @param {string} folder
 * @param {string} path
 */
function inAnyChild(folder, path) {
  const children = existsSync(folder) ? readdirSync(folder) : [];
  return children.map((child) => join(folder, child, path)).find(existsSync);
}

/** @param {string} path */
const inTools = (path) => join(TOOLS, "node_modules", path);

const INSTALL_TOOLS = "Run npm test, which installs it from npm";

/** Debian keeps the server's programs off PATH, in a folder for each version. */
function postgresFolder() {
  const initdb = inAnyChild("/usr/lib/postgresql", "bin/initdb") ?? onPath("initdb");
  return initdb && dirname(initdb);
}

const REQUIREMENTS = {
  chromium: {
    locate: () => process.env.ABKE_CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome"),
    tests: "the tests in Chromium",
    remedy: "Install Chromium (apt install chromium), or set ABKE_CHROMIUM to Chrome's program",
  },
  firefox: {
    locate: () => process.env.ABKE_FIREFOX ?? onPath("firefox-esr", "firefox"),
    tests: "the tests in Firefox",
    remedy: "Install Firefox (apt install firefox-esr), or set ABKE_FIREFOX to its program",
  },
  webkit: {
    locate: () => onPath("Xvfb") && inAnyChild("/usr/lib", "webkit2gtk-4.1/MiniBrowser"),
    tests: "the tests in WebKit",
    remedy: "Install WebKitGTK and Xvfb (apt install webkit2gtk-driver xvfb)",
  },
  node24: {
    locate: () =>
      process.env.ABKE_NODE_24 ??
      (process.version.startsWith("v24.") ? process.execPath : ifPresent(join(NODE_24, "bin", "node"))),
    tests: "the tests in Node 24, and in miniflare, which runs on it",
    remedy: "Set ABKE_NODE_24 to its program, or install micromamba and run npm test",
  },
  bun: { locate: () => inAnyChild(inTools("@oven"), "bin/bun"), tests: "the tests in Bun", remedy: INSTALL_TOOLS },
  deno: { locate: () => inAnyChild(inTools("@deno"), "deno"), tests: "the tests in Deno", remedy: INSTALL_TOOLS },
  miniflare: { locate: () => ifPresent(inTools("miniflare")), tests: "the tests in miniflare", remedy: INSTALL_TOOLS },
  jest: { locate: () => ifPresent(inTools("jest/bin/jest.js")), tests: "the tests in Jest", remedy: INSTALL_TOOLS },
  fastifyWebsocket: {
    locate: () => ifPresent(inTools("@fastify/websocket/index.js")),
    tests: "the test beside @fastify/websocket",
    remedy: INSTALL_TOOLS,
  },
  nginx: {
    locate: () => onPath("nginx"),
    tests: "the tests behind nginx",
    remedy: "Install nginx (apt install nginx-light)",
  },
  openssl: {
    locate: () => onPath("openssl"),
    tests: "the tests over TLS",
    remedy: "Install OpenSSL (apt install openssl)",
  },
  postgres: {
    locate: postgresFolder,
    tests: "the tests of the manual's ledger",
    remedy: "Install PostgreSQL (apt install postgresql)",
  },
  age: {
    locate: () => onPath("age"),
    tests: "the test that age opens a locked key",
    remedy: "Install age (apt install age)",
  },
  vectors: {
    locate: () => ifPresent(process.env.ABKE_VECTORS ?? inShared("vectors")),
    tests: "the tests on public vectors",
    remedy: "Set ABKE_VECTORS to their folder",
  },
  release: {
    locate: () => ifPresent(process.env.ABKE_RELEASE ?? inShared("tools/pack-commit")),
    tests: "the tests against the last release",
    remedy: "Set ABKE_RELEASE to its tarball, which `npm pack` makes in a checkout of that release",
  },
};

/** @typedef {keyof typeof REQUIREMENTS} Requirement */

/**
 * @param {Requirement} name
 * @returns {string | undefined} the path of the program or folder
 */
export function locate(name) {
  return REQUIREMENTS[name].locate();
}

/**
 * For `test.skipIf(lacks("nginx"))`. A file that is all about a browser needs none: vitest.config.js leaves it out.
 * @param {Requirement[]} names
 */
export function lacks(...names) {
  return names.some((name) => !locate(name));
}

/** @returns {string | undefined} the tests that this machine cannot run, if there are any, each with its remedy */
export function describeMissing() {
  const missing = Object.values(REQUIREMENTS).filter((requirement) => !requirement.locate());
  if (!missing.length) return undefined;
  return ["this machine cannot run", ...missing.map(({ tests, remedy }) => `  ${tests}. ${remedy}`)].join("\n");
}
