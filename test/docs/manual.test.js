import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { brokenLinks } from "../support/links.js";
import { node, root, workingFiles } from "../support/programs.js";

const read = (file) => readFileSync(join(root, file), "utf8");

describe("the README's code", () => {
  const blocks = Array.from(read("README.md").matchAll(/^```js\n([\s\S]*?)^```/gm), ([, code]) => code);

  test.each(blocks.map((code, index) => [index + 1, code]))(
    "block %i prints what its comments say",
    async (_, code) => {
      const promised = Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), ([, line]) => `${line}\n`);
      expect(promised).not.toEqual([]);
      expect(await node(["--input-type=module", "-e", code])).toEqual({ stdout: promised.join(""), stderr: "" });
    },
  );
});

test("every relative link in the Markdown files leads somewhere", () => {
  expect(workingFiles()).toContain("README.md");
  expect(brokenLinks(root, workingFiles())).toEqual([]);
});

test("the README lists every page of the manual", () => {
  const pages = workingFiles("docs").filter((file) => /^docs\/(tutorials\/)?[^/]+\.md$/.test(file));
  expect(pages).toContain("docs/api.md");
  expect(pages.filter((page) => !read("README.md").includes(`](${page}) |`))).toEqual([]);
});

test("every source path in CONTRIBUTING.md exists", () => {
  const paths = read("CONTRIBUTING.md").match(/(?<=`)(rust|ts|test|scripts|docs|bench)\/[\w./-]*(?=`)/g);
  expect(paths.filter((path) => !existsSync(join(root, path)))).toEqual([]);
});
