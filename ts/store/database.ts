/** IndexedDB, as promises with coded errors. */

import { AbkeError, asAbkeError } from "../engine/errors.js";
import { damagedEntry, type Entry } from "./entry.js";

const VERSION = 1;
const ENTRIES = "entries";

function storageError(cause: unknown): AbkeError {
  switch ((cause as Error | null)?.name) {
    case "QuotaExceededError":
      return new AbkeError("LIMIT_EXCEEDED", "This site's storage quota is used up. Free some space", { cause });
    case "VersionError":
      return new AbkeError("UNSUPPORTED_VERSION", "A newer release wrote this store. Upgrade abke", { cause });
    case "NotReadableError":
      return new AbkeError("INTEGRITY", "The browser has lost this entry's data. Delete or replace it", { cause });
    case "NotFoundError":
      return new AbkeError("MALFORMED", "abke did not write this database. Give the store another name", { cause });
    default:
      return asAbkeError(cause, "UNSUPPORTED_PLATFORM", "The store needs a browser that lets this site use IndexedDB");
  }
}

// A handler that threw would leave its promise waiting for ever. So those that settle a promise do nothing else, and
// results and errors are read afterwards. If `onupgradeneeded` throws, the browser fails the request.

async function open(name: string): Promise<IDBDatabase> {
  const request = indexedDB.open(name, VERSION);
  request.onupgradeneeded = () => request.result.createObjectStore(ENTRIES, { keyPath: "name" });
  const opened = await new Promise<boolean>((resolve) => {
    request.onsuccess = () => resolve(true);
    request.onerror = () => resolve(false);
  });
  if (!opened) throw request.error;
  return request.result;
}

/**
 * Runs one transaction, and resolves to its request once it has committed. The connection lasts no longer, so it never
 * blocks another tab, and there is nothing for callers to close.
 */
async function commit<Result>(
  name: string,
  mode: IDBTransactionMode,
  work: (entries: IDBObjectStore) => IDBRequest<Result>,
): Promise<IDBRequest<Result>> {
  let database: IDBDatabase | undefined;
  try {
    database = await open(name);
    // A credential may be impossible to get again, so a write counts only when it is on the disk.
    const transaction = database.transaction(ENTRIES, mode, { durability: "strict" });
    const request = work(transaction.objectStore(ENTRIES));
    const committed = await new Promise<boolean>((resolve) => {
      transaction.oncomplete = () => resolve(true);
      transaction.onabort = () => resolve(false);
    });
    if (!committed) throw transaction.error;
    return request;
  } catch (error) {
    throw storageError(error);
  } finally {
    database?.close();
  }
}

/** Runs one transaction, and resolves to its request's result once it has committed. */
export async function transact<Result>(
  name: string,
  mode: IDBTransactionMode,
  work: (entries: IDBObjectStore) => IDBRequest<Result>,
): Promise<Result> {
  const request = await commit(name, mode, work);
  try {
    return request.result;
  } catch (error) {
    throw storageError(error);
  }
}

/** A browser rebuilds an entry when the result is read. If it cannot, it throws or gives `null`, which is not absence. */
export async function readEntry(name: string, entryName: string): Promise<Entry | undefined> {
  const request = await commit<Entry | null | undefined>(name, "readonly", (entries) => entries.get(entryName));
  let entry: Entry | null | undefined;
  try {
    entry = request.result;
  } catch (cause) {
    throw damagedEntry(entryName, cause);
  }
  if (entry === null) throw damagedEntry(entryName);
  return entry;
}
