// What a built copy of the package declares.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Each entry point of the package in `folder`, as `{ name, file }`. The name is the one that a program imports. */
export function entryPoints(folder) {
  const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = Object.entries(exports).map(([path, target]) => [path, target.default ?? target]);
  const scripts = files.filter(([, file]) => file.endsWith(".js"));
  return scripts.map(([path, file]) => ({ name: join("abke", path), file: join(folder, file) }));
}

/** What the declarations beside a built file export, as `{ name, kind, comment }`, followed through re-exports. */
export function declaredExports(file) {
  const source = readFileSync(file.replace(/\.js$/, ".d.ts"), "utf8");
  const declaration = /(\/\*\*(?:[^*]|\*(?!\/))*\*\/\n)?^export (?:declare )?(?:abstract )?(\w+) (\w+)/gm;
  const found = Array.from(source.matchAll(declaration), ([, comment = "", kind, name]) => ({ name, kind, comment }));
  for (const [, list, path] of source.matchAll(/^export (?:type )?(\*|\{[^}]*\}) from "(.+)"/gm)) {
    const offered = declaredExports(join(dirname(file), path));
    const names = list === "*" ? offered.map(({ name }) => name) : list.match(/\b(?!type\b)\w+/g);
    found.push(...names.map((name) => offered.find((item) => item.name === name) ?? { name, comment: "" }));
  }
  // Of a function's overloads, the first has the comment.
  return found.filter(({ name }, index) => found.findIndex((item) => item.name === name) === index);
}
