import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { declaredExports, entryPoints } from "../support/declarations.js";
import { node, root, tool } from "../support/programs.js";

const read = (file) => readFileSync(join(root, file), "utf8");

// One run of the compiler checks every .ts file here but browser.ts, which test/package compiles in a user's project.
test("types follow the schema, so a wrong field or value does not compile", async () => {
  expect((await node([tool("tsc"), "--project", "test/types"])).stdout).toBe("");
});

describe.each(entryPoints(root))("$name", ({ name: entry, file }) => {
  const exported = declaredExports(file);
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
