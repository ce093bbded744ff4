// What some tests need from the machine. Where one is missing, those tests are skipped and `npm test` says so.

import { existsSync, readdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @param {string[]} names the names that a program goes by */
function onPath(...names) {
  const folders = [...(process.env.PATH?.split(delimiter) ?? []), "/usr/sbin"];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** @param {string} path */
const ifPresent = (path) => (existsSync(path) ? path : undefined);

/** @param {string} path */
const inShared = (path) => fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));

/** Debian keeps the server's programs off PATH, in a folder for each version. */
function postgresFolder() {
  const versions = existsSync("/usr/lib/postgresql") ? readdirSync("/usr/lib/postgresql") : [];
  const initdb =
    versions.map((version) => `/usr/lib/postgresql/${version}/bin/initdb`).find(existsSync) ?? onPath("initdb");
  return initdb && dirname(initdb);
}

const REQUIREMENTS = {
  chromium: {
    locate: () => process.env.ABKE_CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome"),
    tests: "the tests in a browser",
    remedy: "Install Chromium (apt install chromium), or set ABKE_CHROMIUM to Chrome's program",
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
