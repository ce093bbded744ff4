/** Code that is fetched when it is first needed, over a connection that may drop and come back. */

import { AbkeError, asAbkeError } from "./errors.js";

/** How Firefox and Chromium name the file. A bundler may have renamed it, so nothing else tells its address. */
const FAILED_FILE = /dynamically imported module: (\S+)$/;

let failedRetries = 0;

/** A hash is pinned to an exact address, so a file that failed that check would pass under another. */
function pinsHashes(): boolean {
  const pins = globalThis.document?.querySelectorAll("script[type=importmap], link[rel=modulepreload]") ?? [];
  return Array.from(pins).some((pin) => pin.outerHTML.includes("integrity"));
}

/** A browser may remember a failed `import()` until the page reloads. With a new fragment, it asks the server again. */
async function importAgain<Exports>(error: unknown): Promise<Exports | undefined> {
  const [, url] = FAILED_FILE.exec(String(error)) ?? [];
  if (!url || pinsHashes()) return undefined;
  return import(/* webpackIgnore: true */ /* @vite-ignore */ `${url}#${failedRetries}`).catch(() => {
    failedRetries++;
  });
}

/** Gives one export of what `load` imports, which must be a file that imports nothing that the page lacks. */
export async function download<Exports, Name extends keyof Exports>(
  load: () => Promise<Exports>,
  name: Name,
  subject: string,
): Promise<Exports[Name]> {
  try {
    return (await load())[name];
  } catch (cause) {
    if ("ServiceWorkerGlobalScope" in globalThis) {
      const message = `A service worker cannot import ${subject} later. Bundle it into one file, without splitting`;
      throw new AbkeError("UNSUPPORTED_PLATFORM", message, { cause });
    }
    const exported = (await importAgain<Exports>(cause))?.[name];
    if (exported) return exported;
    throw asAbkeError(cause, "CONNECTION", `abke could not load ${subject}`);
  }
}
