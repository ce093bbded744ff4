// Paths and child processes, for the other scripts.

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const rust = join(root, "rust");
export const dist = join(root, "dist");
export const generated = join(dist, "engine", "generated");

/** Tools and built modules live outside the checkout, so that a second clone sets up in seconds. */
export const cache = process.env.ABKE_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "abke");

/**
 * @param {string} path
 * @param {string} text
 */
export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/**
 * Progress goes to standard error, since `npm pack` prints its result on standard output.
 * @param {string} message
 */
export function say(message) {
  console.error(`abke: ${message}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  say(message);
  process.exit(1);
}

/**
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 * @returns {boolean} whether it succeeded
 */
export function attempt(command, args, options = {}) {
  // On Windows npm is a batch file, which only the command interpreter runs. The scripts give it plain words alone.
  const isBatch = process.platform === "win32" && command === "npm";
  const [program, words] = isBatch ? ["cmd.exe", ["/d", "/c", command, ...args]] : [command, args];
  return spawnSync(program, words, { cwd: root, stdio: ["ignore", 2, 2], ...options }).status === 0;
}

/**
 * Runs a command, and stops the script if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(command, args, options) {
  if (!attempt(command, args, options)) fail(`failed: ${command} ${args.join(" ")}`);
}

/**
 * Runs a program of an installed npm package, with its output shown.
 * @param {string} path the program, under node_modules
 * @param {string[]} args
 */
export function runPackage(path, args) {
  run(process.execPath, [join(root, "node_modules", path), ...args], { stdio: "inherit" });
}

/**
 * @param {string} command
 * @param {string[]} args
 * @returns {string | undefined} what it printed, if it succeeded
 */
export function output(command, args) {
  const { status, stdout } = spawnSync(command, args, { cwd: rust, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}
