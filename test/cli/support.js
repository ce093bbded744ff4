import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, onTestFinished, vi } from "vitest";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** util-linux's `script` gives a child a terminal. */
export const hasTerminal = spawnSync("script", ["-qec", "true", "/dev/null"]).status === 0;

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** A command line as words. Double quotes hold a word together. */
const words = (line) => (line.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/s, "$1"));

/** A scratch folder for one test file, and ways to run `abke` in it. */
export function workspace() {
  const cwd = mkdtempSync(join(tmpdir(), "abke-cli-"));
  afterAll(() => rmSync(cwd, { recursive: true, force: true }));
  const path = (name) => join(cwd, name);

  /** `before` is a shell command that sets the process up. */
  function start(line, { terminal, before } = {}) {
    const argv = [process.execPath, MAIN, ...words(line)];
    const shell = `${before ?? "true"} && exec ${argv.map(quote).join(" ")}`;
    const [program, ...args] = terminal ? ["script", "-qec", shell, "/dev/null"] : before ? ["sh", "-c", shell] : argv;
    const child = spawn(program, args, { cwd, env: { ...process.env, TERM: "xterm" } });
    child.stdin.on("error", () => {});
    const [out, err] = [[], []];
    child.stdout.on("data", (piece) => out.push(piece));
    child.stderr.on("data", (piece) => err.push(piece));
    const stdout = () => Buffer.concat(out).toString();
    const done = once(child, "close").then(([status, signal]) => ({
      status: status ?? signal,
      bytes: Buffer.concat(out),
      stdout: stdout(),
      stderr: Buffer.concat(err).toString(),
    }));
    const printed = (pattern) => vi.waitUntil(() => pattern.exec(stdout()), 60_000);
    return { child, done, printed };
  }

  function run(line, { input, ...options } = {}) {
    const { child, done } = start(line, options);
    if (!options.terminal) child.stdin.end(input);
    return done;
  }

  return {
    path,
    start,
    run,
    write: (name, data) => writeFileSync(path(name), data),
    read: (name) => readFileSync(path(name)),
    mode: (name) => statSync(path(name)).mode & 0o777,
    list: () => readdirSync(cwd).sort(),

    /** Runs a command that must succeed. */
    async abke(line, options) {
      const result = await run(line, options);
      expect(result.status, `${line}: ${result.stderr}`).toBe(0);
      return result;
    },

    /** Runs a command that must fail with this exit code and one line that matches. */
    async fails(line, status, pattern, options) {
      const result = await run(line, options);
      expect(result.stderr, line).toMatch(/^abke: .*\n$/);
      expect(result.stderr, line).toMatch(pattern);
      expect(result.status, line).toBe(status);
      return result;
    },

    /** Starts a server for one test. */
    async listen(line) {
      const server = start(`${line} --port 0 --workers 0`);
      onTestFinished(() => server.child.kill("SIGKILL"));
      const [, url] = await server.printed(/Listening on (\S+)\n/);
      return { ...server, url };
    },
  };
}
