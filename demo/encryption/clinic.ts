/** The clinic: its authority, which lives in this page, and the people who hold its keys. */

import { Authority, type EncryptionScheme, type Schema, type SecretKey, type Values } from "abke/abe";
import { openStore } from "abke/store";

export const SCHEMA = {
  cardiologist: "flag",
  nurse: "flag",
  on_duty: "flag",
  ward_3: "flag",
  clearance: { type: "uint", bits: 3 },
} as const satisfies Schema;

export const FLAGS = ["cardiologist", "nurse", "on_duty", "ward_3"] as const;

export const SCHEMES: Record<EncryptionScheme, string> = {
  "ac17-lu": "Agrawal–Chase (the default)",
  ac17: "Agrawal–Chase, small universe",
  "wat11-i": "Waters, small universe",
  "wat11-iv": "Waters",
  "wat11-iv-g2": "Zavattoni and others",
  rw13: "Rouselakis–Waters",
};

export interface Holder {
  name: string;
  values: Values<typeof SCHEMA>;
}

export const STAFF: readonly Holder[] = [
  { name: "Dr Okafor", values: { cardiologist: true, clearance: 5 } },
  { name: "Nurse Mira", values: { nurse: true, on_duty: true, clearance: 3 } },
  { name: "Nurse Tom", values: { nurse: true, clearance: 4 } },
  { name: "Porter Jo", values: { on_duty: true, ward_3: true, clearance: 1 } },
];

/** Kept in the browser, so that a file that was downloaded opens on a later visit. */
async function keptAuthority(scheme: EncryptionScheme): Promise<Authority> {
  const create = (): Promise<Authority> => Authority.create<Schema>({ schema: SCHEMA, scheme });
  try {
    const store = await openStore("encryption demo");
    if (!(await store.names()).includes(scheme)) await store.add(scheme, await create());
    return (await store.get(scheme, Authority)) ?? (await create());
  } catch {
    // Without storage, the authority lasts as long as the page.
    return create();
  }
}

/** One authority for each scheme, and one key from it for each holder, all made when first needed. */
export class Clinic {
  static readonly #byScheme = new Map<EncryptionScheme, Clinic>();
  readonly authority: Authority;
  readonly #keys = new WeakMap<Holder, SecretKey>();

  private constructor(authority: Authority) {
    this.authority = authority;
  }

  static async for(scheme: EncryptionScheme): Promise<Clinic> {
    if (!Clinic.#byScheme.has(scheme)) {
      const clinic = new Clinic(await keptAuthority(scheme));
      if (!Clinic.#byScheme.has(scheme)) Clinic.#byScheme.set(scheme, clinic);
    }
    return Clinic.#byScheme.get(scheme) as Clinic;
  }

  async keyOf(holder: Holder): Promise<SecretKey> {
    const key = this.#keys.get(holder) ?? (await this.authority.issue(holder.values));
    this.#keys.set(holder, key);
    return key;
  }
}
