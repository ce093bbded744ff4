// Who imports whom, read from the sources.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "./programs.js";

/** Static imports and re-exports begin a line, which leaves out the examples in doc comments. */
const IMPORT = /^(?:import|export)\b(?:[^;"]*? from)? "([^"]+)"|^(?! *\/?\*).*?\bimport\("([^"]+)"\)/gm;

/**
 * What a file imports, types included. A file of the project is given by its path from the root, as `file` is, and a
 * package by its name.
 */
export function importsOf(file) {
  return Array.from(readFileSync(join(root, file), "utf8").matchAll(IMPORT), ([, fixed, lazy]) => {
    const specifier = fixed ?? lazy;
    if (!specifier.startsWith(".")) return specifier;
    const path = join(dirname(file), specifier);
    const source = path.replace(/\.js$/, ".ts");
    return existsSync(join(root, source)) ? source : path;
  });
}

/** All that a file imports, directly or through the files in `folder`. */
export function reachedFrom(file, folder) {
  const reached = new Set(importsOf(file));
  for (const path of reached) {
    if (!path.startsWith(`${folder}/`) || !existsSync(join(root, path))) continue;
    for (const next of importsOf(path)) reached.add(next);
  }
  return reached;
}
