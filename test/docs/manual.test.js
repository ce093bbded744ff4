import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { node, root, workingFiles } from "../support/programs.js";

const read = (file) => readFileSync(join(root, file), "utf8");
const withoutBlocks = (markdown) => markdown.replace(/^ *```[\s\S]*?^ *```/gm, "");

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

/** The anchors that GitHub makes for a page's headings. */
function anchorsOf(file) {
  return Array.from(withoutBlocks(read(file)).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function brokenLinksIn(file) {
  const prose = withoutBlocks(read(file)).replace(/`[^`\n]*`/g, "");
  const links = Array.from(
    prose.matchAll(/\]\(([^)\s]+)|\b(?:src|srcset|href)="([^"]+)"/g),
    (match) => match[1] ?? match[2],
  );
  return links.filter((link) => {
    if (/^[a-z]+:/.test(link)) return false;
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(file), path) : file;
    return !existsSync(join(root, target)) || (anchor && target.endsWith(".md") && !anchorsOf(target).includes(anchor));
  });
}

test("every relative link in the Markdown files leads somewhere", () => {
  const files = workingFiles().filter((file) => file.endsWith(".md"));
  expect(files).toContain("README.md");
  expect(files.flatMap((file) => brokenLinksIn(file).map((link) => `${file}: ${link}`))).toEqual([]);
});

test("every source path in CONTRIBUTING.md exists", () => {
  const paths = read("CONTRIBUTING.md").match(/(?<=`)(rust|ts|test|scripts|docs|bench)\/[\w./-]*(?=`)/g);
  expect(paths.filter((path) => !existsSync(join(root, path)))).toEqual([]);
});
