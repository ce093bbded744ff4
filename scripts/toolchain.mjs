// Finds or installs what the build needs, and puts it on this process's PATH.

import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, delimiter, join, relative } from "node:path";
import { attempt, cache, fail, output, root, run, rust, say } from "./shell.mjs";

const TARGET = "wasm32-unknown-unknown";
const BINDGEN = join(root, "scripts", "bindgen");
const CONDA_RUST = "1.96.0";

/** @param {string} name a folder in the cache */
function addToPath(name) {
  process.env.PATH = `${join(cache, name, "bin")}${delimiter}${process.env.PATH}`;
}

/**
 * @param {string} name a folder in the cache
 * @param {string[]} packages
 */
function condaInstall(name, packages) {
  // There, conda puts programs in other folders than bin.
  if (process.platform === "win32") return false;
  return attempt("micromamba", ["create", "-q", "-y", "-p", join(cache, name), "-c", "conda-forge", ...packages]);
}

/**
 * A debug build gives the same output as a release build, in a quarter of the time.
 * @param {string} name a folder in the cache
 * @param {string[]} crate
 */
function cargoInstall(name, crate) {
  mkdirSync(cache, { recursive: true });
  return attempt("cargo", ["install", "--debug", "--root", join(cache, name), ...crate], { cwd: cache });
}

export function ensurePackages() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const names = Object.keys({ ...dependencies, ...devDependencies });
  if (names.every((name) => existsSync(join(root, "node_modules", name)))) return;
  say("installing npm packages");
  // `ci` would delete the packages that are there, where `install` adds only the missing ones, at the locked versions.
  const command = existsSync(join(root, "node_modules")) ? ["install", "--no-save"] : ["ci"];
  run("npm", [...command, "--ignore-scripts", "--include=dev", "--no-dry-run"]);
}

function hasTarget() {
  return existsSync(output("rustc", ["--print", "target-libdir", "--target", TARGET]) ?? "");
}

export function ensureRust() {
  if (hasTarget()) return;
  const name = `rust-${CONDA_RUST}`;
  if (!existsSync(join(cache, name, "bin"))) {
    say(`adding Rust's ${TARGET} target`);
    if (attempt("rustup", ["target", "add", TARGET], { cwd: rust, timeout: 180_000 }) && hasTarget()) return;
    say("rustup could not; trying conda-forge");
    condaInstall(name, [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`]);
  }
  addToPath(name);
  if (!hasTarget()) fail(`install Rust 1.95 or later from https://rustup.rs, then run: rustup target add ${TARGET}`);
}

function ensureWasmPack() {
  const isThere = () => output("wasm-pack", ["--version"]) !== undefined;
  addToPath("wasm-pack");
  if (isThere()) return;
  say(`installing wasm-pack into ${cache}`);
  if (!condaInstall("wasm-pack", ["wasm-pack"])) cargoInstall("wasm-pack", ["wasm-pack"]);
  if (!isThere()) fail("install wasm-pack: cargo install wasm-pack");
}

/** The sources of the `wasm-bindgen` command that the build uses. */
export const BINDGEN_SOURCES = ["main.rs", "Cargo.toml", "Cargo.lock"].map((name) => join(BINDGEN, name));

function ensureWasmBindgen() {
  const hash = createHash("sha256");
  for (const source of BINDGEN_SOURCES) hash.update(readFileSync(source));
  const name = `bindgen-${hash.digest("hex").slice(0, 12)}`;
  addToPath(name);
  if (existsSync(join(cache, name, "bin"))) return;
  say(`compiling wasm-bindgen into ${cache}, which takes about a minute, once`);
  const source = ["--path", BINDGEN, "--locked", "--target-dir", join(cache, "bindgen-target")];
  if (!cargoInstall(name, source)) fail("scripts/bindgen did not compile");
}

export function ensureWasmTools() {
  ensureRust();
  ensureWasmPack();
  ensureWasmBindgen();
  // wasm-pack looks for binaryen's wasm-opt on PATH.
  process.env.PATH = `${join(root, "node_modules", ".bin")}${delimiter}${process.env.PATH}`;
}

/**
 * Installs a program that tests drive, if it can: as root with apt, or else into the cache from conda-forge.
 * @param {() => boolean} isThere
 * @param {{ debian: string, conda?: string }} packages Debian's may be several, with spaces between
 */
export function tryToInstall(isThere, { debian, conda }) {
  if (conda) process.env.PATH += `${delimiter}${join(cache, conda, "bin")}`;
  if (!isThere() && process.getuid?.() === 0 && output("apt-get", ["--version"])) {
    say(`installing ${debian}`);
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    attempt("apt-get", ["update", "-qq"]);
    attempt("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...debian.split(" ")], { env });
  }
  if (!isThere() && conda && output("micromamba", ["--version"])) {
    say(`installing ${conda} into ${cache}`);
    condaInstall(conda, [conda]);
  }
}

/**
 * Installs a version of Node from conda-forge, if it can.
 * @param {number} major
 * @param {string} folder in the cache
 */
export function tryToInstallNode(major, folder) {
  if (!output("micromamba", ["--version"])) return;
  say(`installing Node ${major} into ${cache}`);
  condaInstall(basename(folder), [`nodejs=${major}`]);
}

/**
 * Installs the npm packages that a folder's lock file lists into another folder, if it can. No install script runs.
 * @param {string} source
 * @param {string} folder
 */
export function tryToInstallPackages(source, folder) {
  if (existsSync(folder)) return;
  say(`installing the packages of ${relative(root, source)} into ${cache}`);
  const unfinished = `${folder}-unfinished-${process.pid}`;
  cpSync(source, unfinished, { recursive: true });
  // One of them wants a newer Node than this may be, and is run on one.
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-engine-strict", "--loglevel=error"];
  if (attempt("npm", ["ci", ...flags], { cwd: unfinished }) && !existsSync(folder)) renameSync(unfinished, folder);
  rmSync(unfinished, { recursive: true, force: true });
}
