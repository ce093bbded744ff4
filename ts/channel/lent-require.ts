/**
 * `ws` is CommonJS. Bundled by esbuild as an ES module, it asks a global `require` for Node's modules, and finds none.
 * Importing this just before `ws` lends it one. Modules run back to back, so no other code sees the loan.
 */

function requireBuiltin(name: string): unknown {
  const builtin = process.getBuiltinModule(name);
  // `ws` tries its optional native helpers, and does without one that throws.
  if (!builtin) throw new Error(`Cannot find module '${name}'`);
  return builtin;
}

const isLent = !("require" in globalThis) && Reflect.set(globalThis, "require", requireBuiltin);

export function takeRequireBack(): void {
  if (isLent) Reflect.deleteProperty(globalThis, "require");
}
