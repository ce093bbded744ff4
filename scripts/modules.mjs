// Compiles the WebAssembly modules. Each is cached under a hash of all that it was made from.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { cache, fail, output, root, run, rust, say, write } from "./shell.mjs";
import { BINDGEN_SOURCES, ensureRust, ensureWasmTools } from "./toolchain.mjs";

/** @typedef {import("./registry.mjs").Module} Module */

const KEPT_BUILDS_OF_A_MODULE = 30;

/** A profiler needs the functions' names, which wasm-opt drops. */
const KEEPS_NAMES = Boolean(process.env.ABKE_KEEP_NAMES);

const target = process.env.CARGO_TARGET_DIR ?? join(rust, "target");

/** @type {string | undefined} */
let compilerVersion;

/** The project's files that went into the last compilation, relative to its root. Cargo lists all but the manifests. */
function sourcesOfLastCompilation() {
  const rule = readFileSync(join(target, "wasm32-unknown-unknown", "release", "abke_wasm.d"), "utf8");
  const listed = rule
    .trim()
    .split(/(?<!\\) /)
    .slice(1)
    .map((path) => path.replaceAll("\\ ", " "));
  const crates = new Set(listed.map((path) => relative(rust, path).split(sep)[0] ?? ""));
  const manifests = [".", ...crates].map((crate) => join(rust, crate, "Cargo.toml"));
  return [...listed, ...manifests, ...BINDGEN_SOURCES, join(rust, "Cargo.lock"), join(root, "scripts", "modules.mjs")]
    .filter((path) => !path.startsWith(target) && statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => relative(root, path));
}

/** @param {string[]} sources */
function fingerprint(sources) {
  if (!compilerVersion) ensureRust();
  compilerVersion ??= output("rustc", ["--version", "--verbose"]);
  const hash = createHash("sha256").update(JSON.stringify([compilerVersion, KEEPS_NAMES]));
  for (const source of sources) {
    const path = join(root, source);
    hash.update(`\0${source}\0`).update(existsSync(path) ? readFileSync(path) : "");
  }
  return hash.digest("hex").slice(0, 20);
}

/**
 * The finished builds of one module, the last used first.
 * @param {string} folder
 */
function buildsIn(folder) {
  const finished = readdirSync(folder).filter((name) => /^[0-9a-f]+$/.test(name));
  return finished.map((name) => join(folder, name)).sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
}

/**
 * A new source file is reached only through a change to an old one, so a build's own list is enough to judge it by.
 * @param {string} build
 */
function isCurrent(build) {
  return build.endsWith(fingerprint(JSON.parse(readFileSync(join(build, "sources.json"), "utf8"))));
}

/**
 * Base64 of gzip costs a page about what gzip alone does. Base64 of the bare module costs a third more.
 * Zopfli saves another 5% but takes seconds, so it is kept for the downloads that are nearest their budget.
 * @param {string} family
 * @param {Buffer} wasm
 */
async function pack(family, wasm) {
  if (!["visitor", "ibe"].includes(family)) return gzipSync(wasm, { level: 9 }).toString("base64");
  const { gzipAsync } = await import("@gfx/zopfli");
  return Buffer.from(await gzipAsync(wasm, { numiterations: 1 })).toString("base64");
}

/**
 * @param {Module} module
 * @param {string} folder
 * @returns {Promise<string>} the new build
 */
async function compile({ name, family, curve }, folder) {
  ensureWasmTools();
  say(`compiling ${name}`);
  // Keeps this machine's paths out of the panic locations in the module.
  const remap = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`;
  const flags = ["-Ctarget-feature=+simd128", remap];
  const env = { ...process.env, ABKE_CURVE: curve, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
  const unfinished = join(folder, `unfinished-${process.pid}`);
  const packing = ["--target", "web", "--mode", "no-install", "--no-pack", "--no-typescript"];
  if (KEEPS_NAMES) packing.push("--no-opt");
  const out = ["--out-dir", unfinished, "--out-name", "engine"];
  const features = curve ? `${family},abke-curves/${curve}` : family;
  const cargo = ["--", "--locked", "--no-default-features", "--features", features];
  const started = Date.now();
  run("wasm-pack", ["--quiet", "build", "wasm", ...packing, ...out, ...cargo], { cwd: rust, env });

  const sources = sourcesOfLastCompilation();
  const edited = sources.find((source) => {
    const { mtimeMs } = statSync(join(root, source));
    return mtimeMs > started && mtimeMs < Date.now();
  });
  if (edited) {
    rmSync(unfinished, { recursive: true });
    fail(`${edited} changed during the build. Build again`);
  }
  write(join(unfinished, "sources.json"), JSON.stringify(sources));
  const build = join(folder, fingerprint(sources));
  write(join(unfinished, "packed.txt"), await pack(family, readFileSync(join(unfinished, "engine_bg.wasm"))));
  if (existsSync(build)) rmSync(unfinished, { recursive: true });
  else renameSync(unfinished, build);
  return build;
}

/**
 * @param {Module} module
 * @returns {Promise<{ packed: string, glue: string }>}
 */
export async function buildModule(module) {
  const folder = join(cache, "builds", module.name);
  mkdirSync(folder, { recursive: true });
  const build = buildsIn(folder).find(isCurrent) ?? (await compile(module, folder));
  utimesSync(build, new Date(), new Date());
  for (const old of buildsIn(folder).slice(KEPT_BUILDS_OF_A_MODULE)) rmSync(old, { recursive: true, force: true });
  return {
    packed: readFileSync(join(build, "packed.txt"), "utf8"),
    glue: readFileSync(join(build, "engine.js"), "utf8"),
  };
}
