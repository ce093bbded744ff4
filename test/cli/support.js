import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { afterAll, expect, onTestFinished, vi } from "vitest";
import * as program from "../../dist/cli/program.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** util-linux's `script` gives a child a terminal. */
export const hasTerminal = spawnSync("script", ["-qec", "true", "/dev/null"]).status === 0;

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** A command line as words. Double quotes hold a word together. */
const words = (line) => (line.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/s, "$1"));

function resultOf(status, out, err) {
  const bytes = Buffer.concat(out);
  return { status, bytes, stdout: String(bytes), stderr: String(Buffer.concat(err)) };
}

/** Runs a command in this process, which spares it Node's start and the compiling of WebAssembly. One at a time. */
async function runHere(cwd, args, input = "") {
  const [out, err, home] = [[], [], process.cwd()];
  const capture = (stream, pieces) =>
    vi.spyOn(stream, "write").mockImplementation((data, written) => {
      pieces.push(Buffer.from(data));
      written?.();
      return true;
    });
  const stdin = vi
    .spyOn(process, "stdin", "get")
    .mockReturnValue(Readable.from(input.length ? [Buffer.from(input)] : []));
  const spies = [stdin, capture(process.stdout, out), capture(process.stderr, err)];
  process.chdir(cwd);
  try {
    return resultOf(await program.run(args), out, err);
  } finally {
    process.chdir(home);
    for (const spy of spies) spy.mockRestore();
  }
}

/** A scratch folder for one test file, and ways to run `abke` in it. */
export function workspace() {
  const cwd = mkdtempSync(join(tmpdir(), "abke-cli-"));
  afterAll(() => rmSync(cwd, { recursive: true, force: true }));
  const path = (name) => join(cwd, name);

  /** `before` is a shell command that sets the process up, and `after` is shell text that ends its line. */
  function start(line, { terminal, before, after = "" } = {}) {
    const argv = [process.execPath, MAIN, ...words(line)];
    const shell = `${before ?? "true"} && exec ${argv.map(quote).join(" ")} ${after}`;
    const [command, ...args] = terminal ? ["script", "-qec", shell, "/dev/null"] : ["sh", "-c", shell];
    const child = spawn(command, args, { cwd, env: { ...process.env, TERM: "xterm" } });
    child.stdin.on("error", () => {});
    const [out, err] = [[], []];
    child.stdout.on("data", (piece) => out.push(piece));
    child.stderr.on("data", (piece) => err.push(piece));
    const stdout = () => Buffer.concat(out).toString();
    const done = once(child, "close").then(([status, signal]) => resultOf(status ?? signal, out, err));
    const printed = (pattern) => vi.waitUntil(() => pattern.exec(stdout()), 60_000);
    return { child, done, printed };
  }

  /** A command gets a process of its own if it needs a shell or a terminal, or with `spawned`. */
  function run(line, { input, ...options } = {}) {
    if (!Object.keys(options).length) return runHere(cwd, words(line), input);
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
