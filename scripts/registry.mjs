// Reads registry.json: the list of modules to build, and the same tables as TypeScript.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, write } from "./shell.mjs";

/**
 * A row of `modules`. One that holds `only` some schemes leaves the rest to the row that `otherwise` names, and one
 * that lacks some curves leaves those to the earlier row that `elsewhere` names.
 * @typedef {{ curves: "none" | "logins" | "others" | "all", elsewhere?: string, only?: string[], otherwise?: string, shipped?: boolean }} Family
 * @typedef {{ name: string, family: string, curve?: string, shipped: boolean }} Module
 */

/** @type {{ kinds: object, curves: Record<string, { logins: boolean }>, schemes: Record<string, { use: string }>, modules: Record<string, Family> }} */
const { kinds, curves, schemes, modules } = JSON.parse(readFileSync(join(root, "registry.json"), "utf8"));

const loginCurves = Object.keys(curves).filter((name) => curves[name]?.logins);

export const SHIPPED_FAMILIES = Object.entries(modules).filter(([, { shipped = true }]) => shipped);

/** @type {Module[]} */
export const MODULES = Object.entries(modules).flatMap(([family, { curves: which, shipped = true }]) => {
  if (which === "none") return [{ name: family, family, shipped }];
  const names = Object.keys(curves).filter(
    (curve) => which === "all" || loginCurves.includes(curve) === (which === "logins"),
  );
  return names.map((curve) => ({ name: `${family}-${curve}`, family, curve, shipped }));
});

/**
 * Each family is pure, so that bundlers drop an unused one.
 * @param {[string, Family]} row
 * @param {(name: string) => string} loader the code of a function that gives that module
 */
export function familyCode([family, { curves: which, elsewhere, only, otherwise }], loader) {
  const members = MODULES.filter((module) => module.family === family);
  const own = members.map(({ name, curve }) => `"${curve}": ${loader(name)}`);
  const shared = MODULES.filter((module) => module.family === elsewhere).map(
    ({ curve }) => `"${curve}": /* @__PURE__ */ ${elsewhere}Modules({ curve: "${curve}" })`,
  );
  const table = `{ ${[...own, ...shared].join(", ")} }`;
  const limit = only ? `, { only: ${JSON.stringify(only)}, otherwise: ${otherwise}Modules }` : "";
  const made = which === "none" ? `oneModule(${loader(family)})` : `modulesByCurve(${table}${limit})`;
  return `export const ${family}Modules = /* @__PURE__ */ ${made};\n`;
}

/** Writes ts/engine/generated, which the type checker needs as much as the build does. */
export function writeRegistry() {
  const schemesFor = (/** @type {string} */ use) => Object.keys(schemes).filter((name) => schemes[name]?.use === use);
  const tables = {
    KINDS: kinds,
    CURVES: curves,
    SCHEMES: schemes,
    LOGIN_CURVES: loginCurves,
    LOGIN_SCHEMES: schemesFor("login"),
    ENCRYPTION_SCHEMES: schemesFor("encryption"),
  };
  const constants = Object.entries(tables).map(
    ([name, table]) => `export const ${name} = ${JSON.stringify(table)} as const;\n`,
  );
  // Each `import()` is a literal, so that bundlers find it.
  const families = SHIPPED_FAMILIES.map((row) => familyCode(row, (name) => `() => import("./${name}.wasm.js")`));

  const [folder, notice] = [join(root, "ts", "engine", "generated"), "// Written from registry.json.\n"];
  const imports = 'import { modulesByCurve, oneModule } from "../modules.js";\n';
  write(join(folder, "registry.ts"), [notice, ...constants].join(""));
  write(join(folder, "families.ts"), [notice, imports, ...families].join(""));
}
