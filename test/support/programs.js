import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** The project's own files, without what is built or installed. It needs no git checkout. */
export function workingFiles(folder = "") {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (/^(\.git|build|dist)$|(^|\/)(node_modules|target)$|\.tgz$/.test(path)) return [];
    return entry.isDirectory() ? workingFiles(path) : [path];
  });
}

/** A user's environment, without what `npm test` and Vitest add to it. */
export const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(command|lifecycle|package|config_local_prefix)|INIT_CWD$|NODE_ENV$|VITEST|FORCE_COLOR$)/.test(name),
  ),
);

/** Runs a program to its end. It rejects, with all the output, unless the exit code is 0. */
export function run(command, args, options) {
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd: root, env, timeout: 280_000, ...options }, (error, stdout, stderr) => {
      if (error) reject(new Error(`${command} ${args.join(" ")} failed:\n${stdout}${stderr}`, { cause: error }));
      else resolve({ stdout, stderr });
    });
  });
}

export function node(args, options) {
  return run(process.execPath, args, options);
}

/** The program of one of this checkout's development dependencies. */
export function tool(name) {
  return join(root, "node_modules", ".bin", name);
}

/** Starts a Node program that serves on any free port, and waits until it prints its address. */
export async function startServer(args, cwd = root) {
  const child = spawn(process.execPath, args, { cwd, env: { ...env, PORT: "0" } });
  const exited = once(child, "exit");
  let output = "";
  const url = await new Promise((resolve, reject) => {
    const hear = (chunk) => {
      output += chunk;
      const address = /(http:\/\/(localhost|127\.0\.0\.1):\d+)\D/.exec(stripVTControlCharacters(output));
      if (address) resolve(address[1]);
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    exited.then(() => reject(new Error(`${args.join(" ")} stopped:\n${output}`)));
  });
  return {
    url,
    async close() {
      child.kill();
      await exited;
    },
  };
}
