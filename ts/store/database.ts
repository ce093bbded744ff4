/** IndexedDB, as promises with coded errors. */

import { AbkeError, asAbkeError } from "../engine/errors.js";

const VERSION = 1;
const ENTRIES = "entries";

function storageError(cause: unknown): AbkeError {
  switch ((cause as Error | null)?.name) {
    case "QuotaExceededError":
      return new AbkeError("LIMIT_EXCEEDED", "This site's storage quota is used up. Free some space", { cause });
    case "VersionError":
      return new AbkeError("UNSUPPORTED_VERSION", "A newer release wrote this store. Upgrade abke", { cause });
    case "NotFoundError":
      return new AbkeError("MALFORMED", "abke did not write this database. Give the store another name", { cause });
    default:
      return asAbkeError(cause, "UNSUPPORTED_PLATFORM", "The store needs a browser that lets this site use IndexedDB");
  }
}

function open(name: string): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name, VERSION);
    request.onupgradeneeded = () => request.result.createObjectStore(ENTRIES, { keyPath: "name" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Runs one transaction, and resolves to its request's result once it has committed. The connection lasts no longer,
 * so it never blocks another tab, and there is nothing for callers to close.
 */
export async function transact<Result>(
  name: string,
  mode: IDBTransactionMode,
  work: (entries: IDBObjectStore) => IDBRequest<Result>,
): Promise<Result> {
  let database: IDBDatabase | undefined;
  try {
    database = await open(name);
    // A credential may be impossible to get again, so a write counts only when it is on the disk.
    const transaction = database.transaction(ENTRIES, mode, { durability: "strict" });
    const request = work(transaction.objectStore(ENTRIES));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  } catch (error) {
    throw storageError(error);
  } finally {
    database?.close();
  }
}
