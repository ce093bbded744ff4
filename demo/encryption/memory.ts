/** What the page remembers across Back and a reload. The staff belong to the browser, and the work in hand to the tab. */

import type { EncryptionScheme } from "abke/abe";
import { type Employee, FIRST_STAFF } from "./clinic.js";
import type { NamedBytes } from "./files.js";

const NAME = "abke encryption demo";

/** The file to lock, and the locked one, which the page made or the visitor loaded. */
export type Slot = "plain" | "made" | "loaded";

export interface Form {
  policy: string;
  note: string;
  scheme: EncryptionScheme;
  partner: boolean;
  proxy: boolean;
}

type Work = Partial<Form> & { files?: { [slot in Slot]?: { name: string; id: string } } };

function read<Value>(storage: () => Storage): Value | undefined {
  try {
    return JSON.parse(storage().getItem(NAME) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

function write(storage: () => Storage, value: unknown): void {
  try {
    storage().setItem(NAME, JSON.stringify(value));
  } catch {
    // Without storage the page still works, and remembers nothing.
  }
}

const work: Work = read(() => sessionStorage) ?? {};

export const recallStaff = (): Employee[] | undefined => read(() => localStorage);
export const rememberStaff = (staff: readonly Employee[]): void => write(() => localStorage, staff);
export const recallForm = (): Partial<Form> => work;
export const rememberForm = (form: Form): void => write(() => sessionStorage, Object.assign(work, form));

/** Bytes are too large for the tab's storage. The id tells this tab's file from one that another has put in the slot. */
export async function rememberFile(slot: Slot, file: NamedBytes | undefined): Promise<void> {
  if (!file && !work.files?.[slot]) return;
  const id = crypto.randomUUID();
  work.files = { ...work.files, [slot]: file && { name: file.name, id } };
  write(() => sessionStorage, work);
  try {
    const cache = await caches.open(NAME);
    await (file ? cache.put(`/${slot}`, new Response(file.bytes, { headers: { id } })) : cache.delete(`/${slot}`));
  } catch {
    // `recallFile` will find that it is missing, and say so.
  }
}

/** The file in a slot, or only its name if its bytes are gone. A new visit drops the file that an earlier one left. */
export async function recallFile(slot: Slot): Promise<NamedBytes | string | undefined> {
  const known = work.files?.[slot];
  try {
    const cache = await caches.open(NAME);
    if (!known && slot === "plain") await cache.delete(`/${slot}`);
    const kept = known && (await cache.match(`/${slot}`));
    if (!kept || kept.headers.get("id") !== known.id) return known?.name;
    return { name: known.name, bytes: new Uint8Array(await kept.arrayBuffer()) };
  } catch {
    return known?.name;
  }
}

/** The authorities stay, so that files which were downloaded still open. */
export async function forgetAll(): Promise<void> {
  rememberStaff(FIRST_STAFF);
  write(() => sessionStorage, {});
  await globalThis.caches?.delete(NAME).catch(() => {});
}
