import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { blocksIn, promisedOutput } from "../support/markdown.js";
import { node, root } from "../support/programs.js";

test.each(["pseudonyms", "revocation"])("the program in docs/%s.md prints what its comments say", async (page) => {
  const [code] = blocksIn(readFileSync(join(root, `docs/${page}.md`), "utf8"), "js");
  const promised = promisedOutput(code);
  expect(promised.match(/\n/g)).toHaveLength(2);
  expect(await node(["--input-type=module", "-e", code])).toEqual({ stdout: promised, stderr: "" });
});
