import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "../cli/support.js";

const { abke, fails, listen, write, path } = workspace();

test("each command of docs/events.md does what the page says, in order", async () => {
  const page = readFileSync(new URL("../../docs/events.md", import.meta.url), "utf8");
  const blocks = Array.from(page.matchAll(/^```sh\n([\s\S]*?)^```/gm), ([, block]) => block);
  const lines = blocks
    .join("")
    .split("\n")
    .filter((line) => /^[a-z]/.test(line));
  expect(lines.filter((line) => line.endsWith("# refused"))).toHaveLength(4);
  mkdirSync(path("records"));
  write("records/7.txt", "record 7");

  let proxy;
  for (const line of lines) {
    const [, command, ending] =
      /^abke (.*?)( &| +# refused)?$/.exec(line.replace("http://127.0.0.1:8081", proxy)) ?? [];
    if (!command) execFileSync("sh", ["-c", line], { cwd: path(".") });
    else if (ending === " &") proxy = (await listen(command)).url;
    else if (ending) await fails(command, 3, /./);
    else expect((await abke(command)).stdout, line).toBe(command.startsWith("decrypt") ? "record 7" : "");
  }
});
