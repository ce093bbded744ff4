import { type Bytes, webCrypto } from "../engine/bytes.js";
import { invalidArgument } from "../engine/errors.js";
import { refuseOptions } from "../engine/options.js";
import { bytesOf, markFromStore, type Stored } from "../engine/stored.js";
import { readEntry, transact } from "./database.js";
import { type Entry, unwrap, wrap } from "./entry.js";

/**
 * What reads an object back: its class, or anything with such a `from`. The caller supplies it, so that the store
 * imports neither logins nor encryption.
 *
 * @example
 * await store.get("me", Credential);
 * await store.get("gov", { from: (bytes) => Issuer.from(bytes, { ledger }) });
 */
export interface StoredType<Value> {
  /** The bytes are wiped once this has settled. */
  from(bytes: Bytes): Value | Promise<Value>;
}

/**
 * Keys and credentials by name. Calls on one store take effect in the order made, and each is atomic across tabs.
 * Each can throw what {@link openStore} throws.
 *
 * @example
 * const store: Store = await openStore();
 * for (const name of await store.names()) console.log(name);
 */
export interface Store {
  /**
   * Keeps a key or credential, in place of any under that name. It resolves once the write is on the disk.
   *
   * @example
   * await store.set("gov", credential);
   * @throws `INVALID_ARGUMENT`; `LIMIT_EXCEEDED` if the site's quota is used up
   */
  set(name: string, object: Stored): Promise<void>;
  /**
   * As `set`, unless the name is taken. Of several tabs that race, exactly one gets `true`.
   *
   * @example
   * if (!(await store.get("clinic", Authority))) await store.add("clinic", await Authority.create());
   * const authority = await store.get("clinic", Authority);
   * @throws `INVALID_ARGUMENT`; `LIMIT_EXCEEDED` if the site's quota is used up
   */
  add(name: string, object: Stored): Promise<boolean>;
  /**
   * Reads an object back through `type.from`, or resolves to `undefined` if there is none.
   *
   * @example
   * const credential = await store.get("gov", Credential);
   * @throws `INVALID_ARGUMENT`; `INTEGRITY` for a damaged entry; what `type.from` throws, such as `MALFORMED` for
   * another kind of object
   */
  get<Value>(name: string, type: StoredType<Value>): Promise<Value | undefined>;
  /**
   * The names in use, sorted.
   *
   * @example
   * const credentials = await Promise.all((await store.names()).map((name) => store.get(name, Credential)));
   */
  names(): Promise<string[]>;
  /**
   * Removes an object, if it is there.
   *
   * @example
   * await store.delete("gov");
   * @throws `INVALID_ARGUMENT`
   */
  delete(name: string): Promise<void>;
  /**
   * Removes every object of this store.
   *
   * @example
   * signOut.onclick = () => store.clear();
   */
  clear(): Promise<void>;
}

function checkName(name: unknown): void {
  if (typeof name !== "string" || !name)
    throw invalidArgument("A name in the store must be a string that is not empty");
}

function putIfAbsent(entries: IDBObjectStore, entry: Entry): IDBRequest<number> {
  const taken = entries.count(entry.name);
  taken.onsuccess = () => taken.result || entries.put(entry);
  return taken;
}

/**
 * Opens this site's store of that name, and makes it if it is new. It keeps keys and credentials in IndexedDB, each
 * wrapped under a non-extractable key. Any script on the same origin can still read them. There is nothing to close.
 *
 * @example
 * const store = await openStore();
 * await store.set("gov", credential);
 * const again = await store.get("gov", Credential);
 * @throws `UNSUPPORTED_PLATFORM` where IndexedDB or WebCrypto is missing, blocked or failing; `UNSUPPORTED_VERSION`
 * for a newer release's store; `MALFORMED` for another program's database; `INVALID_ARGUMENT`
 */
export async function openStore(storeName = "default"): Promise<Store> {
  refuseOptions(arguments[1], "openStore");
  checkName(storeName);
  webCrypto();
  const database = `abke/${storeName}`;
  await transact(database, "readonly", (entries) => entries.count());

  // Wrapping takes a moment, so without a queue a `delete` could overtake the `set` before it.
  let queue: Promise<unknown> = Promise.resolve();
  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = queue.then(work);
    queue = result.catch(() => {});
    return result;
  }

  function write<Result>(name: string, object: Stored, put: (to: IDBObjectStore, entry: Entry) => IDBRequest<Result>) {
    checkName(name);
    const bytes = bytesOf(object);
    return inTurn(async () => {
      const entry = await wrap(name, bytes);
      return transact(database, "readwrite", (entries) => put(entries, entry));
    });
  }

  return {
    async set(name, object) {
      refuseOptions(arguments[2], "store.set");
      await write(name, object, (entries, entry) => entries.put(entry));
    },
    async add(name, object) {
      refuseOptions(arguments[2], "store.add");
      return (await write(name, object, putIfAbsent)) === 0;
    },
    async get(name, type) {
      refuseOptions(arguments[2], "store.get");
      checkName(name);
      if (typeof type?.from !== "function") throw invalidArgument("get takes a name and a class, such as Credential");
      const entry = await inTurn(() => readEntry(database, name));
      if (!entry) return undefined;
      const bytes = markFromStore(await unwrap(entry));
      try {
        return await type.from(bytes);
      } finally {
        bytes.fill(0);
      }
    },
    async names() {
      refuseOptions(arguments[0], "store.names");
      return (await inTurn(() => transact(database, "readonly", (entries) => entries.getAllKeys()))).map(String);
    },
    async delete(name) {
      refuseOptions(arguments[1], "store.delete");
      checkName(name);
      await inTurn(() => transact(database, "readwrite", (entries) => entries.delete(name)));
    },
    async clear() {
      refuseOptions(arguments[0], "store.clear");
      await inTurn(() => transact(database, "readwrite", (entries) => entries.clear()));
    },
  };
}
