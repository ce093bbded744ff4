// Imports the entry points in the arguments, as rendering on a server does, and prints everything that this did.
import { createHook } from "node:async_hooks";

const effects = [];
const watched = ["WebAssembly", "crypto", "Worker", "WebSocket", "indexedDB", "document", "window", "localStorage"];
for (const name of watched) {
  const value = globalThis[name];
  Object.defineProperty(globalThis, name, { get: () => effects.push(`read ${name}`) && value });
}
const globals = new Set(Reflect.ownKeys(globalThis));

// Loading a module itself takes promises and file reads.
const hook = createHook({
  init(_id, type) {
    if (!/^(PROMISE|FSREQ|FILEHANDLE)/.test(type)) effects.push(`started ${type}`);
  },
}).enable();
for (const entry of process.argv.slice(2)) await import(entry);
hook.disable();

for (const name of Reflect.ownKeys(globalThis)) if (!globals.has(name)) effects.push(`defined ${String(name)}`);
console.log(JSON.stringify(effects));
