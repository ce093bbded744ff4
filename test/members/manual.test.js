import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { node, root } from "../support/programs.js";

test.each(["pseudonyms", "revocation"])("the program in docs/%s.md prints what its comments say", async (page) => {
  const [, code] = /^```js\n(.*?)^```/ms.exec(readFileSync(join(root, `docs/${page}.md`), "utf8"));
  const promised = Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), ([, line]) => `${line}\n`);
  expect(promised).toHaveLength(2);
  expect(await node(["--input-type=module", "-e", code])).toEqual({ stdout: promised.join(""), stderr: "" });
});
