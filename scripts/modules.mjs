// Compiles the WebAssembly modules. Each is cached under a hash of its sources.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { cache, run, rust, say } from "./shell.mjs";
import { ensureWasmTools } from "./toolchain.mjs";

/** @typedef {{ name: string, job: string, features: string[] }} Module */

const KEPT_BUILDS = 200;

/**
 * The folders under rust/ that each job is made from, beside those that all share.
 * @type {Record<string, string[]>}
 */
const SOURCES = {
  policy: ["circuit/src", "policy/src", "wasm/src/policy"],
  visitor: ["circuit/src", "policy/src", "curves", "garble/src", "cipher/src", "exchange/src", "wasm/src/login"],
  login: ["circuit/src", "policy/src", "curves", "garble/src", "cipher/src", "exchange/src", "wasm/src/login"],
  abe: ["circuit/src", "policy/src", "curves", "abe/src", "wasm/src/abe"],
  schemes: ["circuit/src", "policy/src", "curves", "abe/src", "wasm/src/abe"],
  hazmat: ["circuit/src", "policy/src", "curves", "garble/src", "cipher/src", "exchange/src", "wasm/src/hazmat"],
  reference: ["policy/src", "curves", "wasm/src/reference"],
};

/** @type {Module[]} */
export const MODULES = Object.keys(SOURCES).flatMap((job) =>
  job === "policy" || job === "reference"
    ? [{ name: job, job, features: [job] }]
    : [
        { name: `${job}-bls12-381`, job, features: [job] },
        { name: `${job}-bn254`, job, features: [job, "bn254"] },
      ],
);

/**
 * @param {string} folder under rust/
 * @param {boolean} recursive
 */
function filesIn(folder, recursive) {
  const names = readdirSync(join(rust, folder), { recursive, encoding: "utf8" });
  return names.filter((name) => /\.(rs|toml|lock)$/.test(name)).map((name) => join(folder, name));
}

/** @param {Module} module */
function fingerprint({ job, features }) {
  const manifests = readdirSync(rust)
    .filter((name) => name !== "fuzz")
    .map((crate) => join(crate, "Cargo.toml"));
  const files = [
    ...manifests.filter((path) => existsSync(join(rust, path))),
    ...[".", "wasm/src"].flatMap((folder) => filesIn(folder, false)),
    ...["wire/src", ...(SOURCES[job] ?? [])].flatMap((folder) => filesIn(folder, true)),
  ];
  const hash = createHash("sha256")
    .update(features.join())
    .update(readFileSync(new URL(import.meta.url)));
  for (const file of files.sort()) hash.update(`\0${file}\0`).update(readFileSync(join(rust, file)));
  return hash.digest("hex").slice(0, 20);
}

/** @param {string} folder */
function forgetOldBuilds(folder) {
  const builds = readdirSync(folder).map((name) => join(folder, name));
  builds.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const build of builds.slice(KEPT_BUILDS)) rmSync(build, { recursive: true, force: true });
}

/**
 * @param {Module} module
 * @param {string} folder
 */
function compile({ name, features }, folder) {
  ensureWasmTools();
  say(`compiling ${name}`);
  // Keeps this machine's paths out of the panic locations in the module.
  const remap = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`;
  const env = { ...process.env, CARGO_ENCODED_RUSTFLAGS: ["-Ctarget-feature=+simd128", remap].join("\x1f") };
  const unfinished = `${folder}.${process.pid}`;
  const packing = ["--target", "web", "--mode", "no-install", "--no-pack", "--no-typescript"];
  const out = ["--out-dir", unfinished, "--out-name", "engine"];
  const cargo = ["--", "--locked", "--features", features.join()];
  run("wasm-pack", ["--quiet", "build", "wasm", ...packing, ...out, ...cargo], { cwd: rust, env });
  if (existsSync(folder)) rmSync(unfinished, { recursive: true });
  else renameSync(unfinished, folder);
}

/**
 * @param {Module} module
 * @returns {{ wasm: Buffer, glue: string }}
 */
export function buildModule(module) {
  const builds = join(cache, "modules");
  const folder = join(builds, `${module.name}-${fingerprint(module)}`);
  if (existsSync(folder)) {
    utimesSync(folder, new Date(), new Date());
  } else {
    mkdirSync(builds, { recursive: true });
    compile(module, folder);
    forgetOldBuilds(builds);
  }
  return { wasm: readFileSync(join(folder, "engine_bg.wasm")), glue: readFileSync(join(folder, "engine.js"), "utf8") };
}
