/** The wallet's storage: JSON records in the database and the wrapping of `abke/store`. See docs/formats/wallet.md. */

import { fromUtf8, toHex, utf8, webCrypto } from "../../engine/bytes.js";
import { AbkeError } from "../../engine/errors.js";
import { readEntry, transact } from "../../store/database.js";
import { unwrap, wrap } from "../../store/entry.js";

const DATABASE = "abke/wallet";

/** Reaches the wallet's other tabs. */
const changes = new BroadcastChannel(DATABASE);

export type Write = [name: string, value: object];

export interface Records<Value> {
  /** By the rest of their names, in order. */
  found: Map<string, Value>;
  /** The whole names of those that cannot be read. They never stand in the way of the others. */
  damaged: string[];
}

function under(prefix: string): IDBKeyRange {
  return IDBKeyRange.bound(prefix, `${prefix}\uffff`);
}

export function onChange(listener: () => void): void {
  changes.addEventListener("message", listener);
}

/** Rejects if the browser gives the wallet no storage. */
export async function checkStorage(): Promise<void> {
  await transact(DATABASE, "readonly", (entries) => entries.count(""));
}

/** A name that follows from the content, so that writing one thing can never replace another. */
export async function idOf(...parts: string[]): Promise<string> {
  return toHex(new Uint8Array(await webCrypto().subtle.digest("SHA-256", utf8(JSON.stringify(parts), "A record"))));
}

export async function namesUnder(prefix: string): Promise<string[]> {
  return (await transact(DATABASE, "readonly", (entries) => entries.getAllKeys(under(prefix)))).map(String);
}

export async function read<Value>(prefix: string): Promise<Records<Value>> {
  const records: Records<Value> = { found: new Map(), damaged: [] };
  for (const name of await namesUnder(prefix)) {
    try {
      const entry = await readEntry(DATABASE, name);
      if (entry) records.found.set(name.slice(prefix.length), JSON.parse(fromUtf8(await unwrap(entry))));
    } catch (error) {
      if (error instanceof AbkeError && error.code !== "INTEGRITY") throw error;
      records.damaged.push(name);
    }
  }
  return records;
}

/** Makes all of the changes, or none. It resolves once they are on the disk. */
export async function change(writes: readonly Write[], removals: readonly string[] = []): Promise<void> {
  const wrapped = await Promise.all(writes.map(([name, value]) => wrap(name, utf8(JSON.stringify(value), "A record"))));
  await transact(DATABASE, "readwrite", (entries) => {
    for (const entry of wrapped) entries.put(entry);
    for (const name of removals) entries.delete(name);
    return entries.count("");
  });
  changes.postMessage("changed");
}
