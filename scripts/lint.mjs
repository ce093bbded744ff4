// Runs rustfmt, clippy, Biome and the type checker.

import { writeRegistry } from "./registry.mjs";
import { run, runPackage, rust } from "./shell.mjs";
import { ensurePackages, ensureRust } from "./toolchain.mjs";

/** @param {string[]} args */
const cargo = (args) => run("cargo", args, { cwd: rust, stdio: "inherit" });

ensurePackages();
ensureRust();

cargo(["fmt", "--all", "--check"]);
cargo(["clippy", "--workspace", "--exclude", "abke-wasm", "--all-targets", "--locked", "--", "-D", "warnings"]);
// The bindings and the SIMD code exist only on this target.
const simd = ["--target", "wasm32-unknown-unknown", "--config", 'build.rustflags=["-Ctarget-feature=+simd128"]'];
const packages = ["--package", "abke-wasm", "--package", "abke-curves"];
cargo(["clippy", ...packages, "--all-features", ...simd, "--locked", "--", "-D", "warnings"]);
// The fuzz targets are a workspace of their own.
const fuzz = ["--manifest-path", "fuzz/Cargo.toml"];
cargo(["fmt", ...fuzz, "--check"]);
cargo(["clippy", ...fuzz, "--target-dir", "target", "--locked", "--", "-D", "warnings"]);
cargo(["fmt", "--manifest-path", "../scripts/bindgen/Cargo.toml", "--check"]);

runPackage("@biomejs/biome/bin/biome", ["check", "--error-on-warnings"]);
writeRegistry();
runPackage("typescript/bin/tsc", ["--noEmit"]);
runPackage("typescript/bin/tsc", ["--project", "tsconfig.tools.json"]);
