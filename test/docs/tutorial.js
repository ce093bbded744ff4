// Follows a page of docs/tutorials in an empty folder: it saves each file and runs each command, one step at a time.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { root, run } from "../support/programs.js";

const PORTS = ["3000", "3001", "8081", "8082"];

async function freePorts() {
  const servers = PORTS.map(() => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = new Map(servers.map((server, index) => [PORTS[index], server.address().port]));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** A block's commands, each with its comment. A quoted argument may span lines. */
function commandsIn(block) {
  return Array.from(block.matchAll(/^((?:'[^']*'|[^'#\n])+)(?:# (.*))?$/gm), ([, line, comment]) => ({
    line: line.trim(),
    comment,
  }));
}

/** The second argument is an empty `workspace` of test/cli. */
export async function openTutorial(name, { path, abke }) {
  const ports = await freePorts();
  const withPorts = (text) => text.replace(new RegExp(`\\b(${PORTS.join("|")})\\b`, "g"), (port) => ports.get(port));
  const sections = withPorts(readFileSync(join(root, "docs/tutorials", `${name}.md`), "utf8")).split(/^## /m);
  const cwd = path(".");
  let printed = "";

  /** Links stand in for `npm install`, which test/package covers. */
  function install(packages) {
    mkdirSync(join(cwd, "node_modules"));
    for (const source of packages) {
      const name = /^(?:\/path\/to\/)?([a-z-]*[a-z])/.exec(source)[1];
      symlinkSync(name === "abke" ? root : join(root, "node_modules", name), join(cwd, "node_modules", name));
    }
  }

  async function leaveRunning(line) {
    const child = spawn("sh", ["-c", `exec ${line}`], { cwd });
    const exited = once(child, "exit");
    onTestFinished(() => child.kill("SIGKILL") && exited);
    const before = printed.length;
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (piece) => (printed += piece));
    await vi.waitUntil(() => child.exitCode !== null || printed.includes("http://", before), 60_000);
    expect(child.exitCode, printed).toBeNull();
  }

  async function type({ line, comment }) {
    if (line === "npm init -y") return;
    if (line === "npm pkg set type=module") return writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
    if (line.startsWith("npm install ")) return install(line.split(" ").slice(2));
    if (comment === "leave it running")
      return leaveRunning(line.replace("npx abke", "node node_modules/abke/dist/cli/main.js"));
    const [, input, args] = /^(?:echo '(.*)' \| )?npx abke (.*)/.exec(line) ?? [];
    const { stdout } = await (args ? abke(args, { input }) : run("sh", ["-c", line], { cwd }));
    if (comment) expect(stdout, line).toContain(comment);
  }

  return {
    path,
    address: (port) => withPorts(`http://127.0.0.1:${port}`),
    /** Waits until a program that was left running has printed this, and gives the match. */
    printed: (pattern) => vi.waitUntil(() => pattern.exec(printed), 60_000),

    async follow(...steps) {
      for (const step of steps) {
        const section = sections.find((text) => text.startsWith(`${step}. `));
        for (const [, language, code] of section.matchAll(/^```(\w+)\n([\s\S]*?)^```/gm)) {
          if (language === "sh") for (const command of commandsIn(code)) await type(command);
          else writeFileSync(join(cwd, /^(?:\/\/|<!--) (\S+)/.exec(code)[1]), code);
        }
      }
    },
  };
}
