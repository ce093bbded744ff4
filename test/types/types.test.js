import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { node, root, tool } from "../support/programs.js";

const read = (file) => readFileSync(join(root, file), "utf8");

test("types follow the schema, so a wrong field or value does not compile", async () => {
  expect((await node([tool("tsc"), "--project", "test/types"])).stdout).toBe("");
});

/** What a declaration file exports, as `{ name, kind, comment }`, followed through re-exports. */
function exportsOf(file) {
  const source = read(file);
  const declaration = /(\/\*\*(?:[^*]|\*(?!\/))*\*\/\n)?^export (?:declare )?(?:abstract )?(\w+) (\w+)/gm;
  const found = Array.from(source.matchAll(declaration), ([, comment = "", kind, name]) => ({ name, kind, comment }));
  for (const [, list, path] of source.matchAll(/^export (?:type )?(\*|\{[^}]*\}) from "(.+)\.js"/gm)) {
    const offered = exportsOf(join(dirname(file), `${path}.d.ts`));
    const names = list === "*" ? offered.map(({ name }) => name) : list.match(/\b(?!type\b)\w+/g);
    found.push(...names.map((name) => offered.find((item) => item.name === name) ?? { name, comment: "" }));
  }
  // Of a function's overloads, the first has the comment.
  return found.filter(({ name }, index) => found.findIndex((item) => item.name === name) === index);
}

const entries = Object.entries(JSON.parse(read("package.json")).exports).filter(([, file]) => file.endsWith(".js"));

describe.each(entries.map(([path, file]) => [join("abke", path), file]))("%s", (entry, file) => {
  const exported = exportsOf(file.replace(/\.js$/, ".d.ts"));
  const namesWhere = (condition) => exported.filter(condition).map(({ name }) => name);

  test("declares all that it exports", async () => {
    expect(namesWhere(() => true)).toEqual(expect.arrayContaining(Object.keys(await import(entry))));
  });

  test("gives each export a doc comment with an example, and each function its error codes", () => {
    expect(namesWhere(({ comment }) => !comment.includes("@example"))).toEqual([]);
    expect(namesWhere(({ kind, comment }) => kind === "function" && !comment.includes("@throws"))).toEqual([]);
  });

  test("has each export in docs/api.md", () => {
    const reference = read("docs/api.md");
    expect(namesWhere(({ name }) => !new RegExp(`\`(new )?${name}\\b`).test(reference))).toEqual([]);
  });
});
