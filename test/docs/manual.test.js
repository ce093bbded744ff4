import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { brokenLinks } from "../support/links.js";
import { blocksIn, promisedOutput } from "../support/markdown.js";
import { node, root, workingFiles } from "../support/programs.js";

const read = (file) => readFileSync(join(root, file), "utf8");

describe("the README's code", () => {
  const blocks = blocksIn(read("README.md"), "js");

  test.each(blocks.map((code, index) => [index + 1, code]))(
    "block %i prints what its comments say",
    async (_, code) => {
      const promised = promisedOutput(code);
      expect(promised).not.toBe("");
      expect(await node(["--input-type=module", "-e", code])).toEqual({ stdout: promised, stderr: "" });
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

test("no page or example teaches a way that the manual warns against", () => {
  const pages = ["README.md", ...workingFiles("docs"), ...workingFiles("examples")];
  const collectsThroughResponse = /new Response\(.*\)\s*\.(blob|arrayBuffer|bytes|text)\(/;
  const importsUnminified = /from "\/abke\/(?!browser\/)/;
  const teaching = (pattern) => pages.filter((page) => pattern.test(read(page)));
  expect([collectsThroughResponse, importsUnminified].flatMap(teaching)).toEqual([]);
});

test("every source path in CONTRIBUTING.md exists", () => {
  const paths = read("CONTRIBUTING.md").match(/(?<=`)(rust|ts|test|scripts|docs|bench)\/[\w./-]*(?=`)/g);
  expect(paths.filter((path) => !existsSync(join(root, path)))).toEqual([]);
});
