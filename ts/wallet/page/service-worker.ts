/** Answers for the wallet's files from a cache. `ts/server/wallet/files.ts` puts the two constants in front of this. */

declare const FILES: string[];
/** A hash of the files, so that a change to any of them installs a new worker. */
declare const VERSION: string;

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const PREFIX = "abke wallet ";
const cacheName = PREFIX + VERSION;

function on(name: string, listener: (event: WorkerEvent) => void): void {
  addEventListener(name, listener as EventListener);
}

async function install(): Promise<void> {
  await (await caches.open(cacheName)).addAll(FILES.map((file) => new Request(file, { cache: "reload" })));
}

async function dropOlderVersions(): Promise<void> {
  for (const name of await caches.keys()) if (name.startsWith(PREFIX) && name !== cacheName) await caches.delete(name);
}

async function answer(request: Request): Promise<Response> {
  return (await caches.match(request, { cacheName, ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

on("install", (event) => event.waitUntil(install()));
on("activate", (event) => event.waitUntil(dropOlderVersions()));
on("fetch", (event) => event.respondWith(answer(event.request)));
