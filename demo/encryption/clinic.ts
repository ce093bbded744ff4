/** The clinic and its partner, the lab. Both authorities live in this page. */

import { Authority, type AuthorityPublicKey, type EncryptionScheme, type Schema, type SecretKey } from "abke/abe";
import { openStore } from "abke/store";

const CLINIC_SCHEMA = {
  cardiologist: "flag",
  nurse: "flag",
  on_duty: "flag",
  ward_3: "flag",
  clearance: { type: "uint", bits: 3 },
  staff: { type: "uint", bits: 5 },
} as const satisfies Schema;

export const MAX_STAFF = 2 ** CLINIC_SCHEMA.staff.bits - 1;
export const FLAGS = ["cardiologist", "nurse", "on_duty", "ward_3"] as const;
export const LAB_POLICY = "analyst";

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
  values: Record<string, boolean | number>;
}

/** One of the clinic's people. `values.staff` is their number. */
export interface Employee extends Holder {
  hasLeft?: boolean;
}

export const FIRST_STAFF: readonly Employee[] = [
  { name: "Dr Okafor", values: { cardiologist: true, clearance: 5, staff: 1 } },
  { name: "Nurse Mira", values: { nurse: true, on_duty: true, clearance: 3, staff: 2 } },
  { name: "Nurse Tom", values: { nurse: true, clearance: 4, staff: 3 } },
  { name: "Porter Jo", values: { on_duty: true, ward_3: true, clearance: 1, staff: 4 } },
];

export const ANALYST: Holder = { name: "Kim, at the partner lab", values: { analyst: true } };

/** The clause that shuts the leavers out, if there are any. */
export function clauseFor(staff: readonly Employee[]): string | undefined {
  const numbers = staff.filter(({ hasLeft }) => hasLeft).map(({ values }) => values.staff);
  return numbers.length ? `staff not in (${numbers.join(", ")})` : undefined;
}

/** Kept in the browser, so that a file that was downloaded opens on a later visit. */
async function keptAuthority(name: string, schema: Schema, scheme: EncryptionScheme): Promise<Authority> {
  const create = (): Promise<Authority> => Authority.create({ schema, scheme });
  try {
    const store = await openStore("encryption demo");
    if (!(await store.names()).includes(name)) await store.add(name, await create());
    return (await store.get(name, Authority)) ?? (await create());
  } catch {
    // Without storage, the authority lasts as long as the page.
    return create();
  }
}

/** Makes a value once. One that could not be made, as when the server was away, is tried again. */
function once<Value>(made: Map<string, Promise<Value>>, name: string, make: () => Promise<Value>): Promise<Value> {
  const value = made.get(name) ?? make();
  made.set(name, value);
  value.catch(() => made.delete(name));
  return value;
}

/** An authority, with its keys and its amendments, all made when first needed. */
export class Organisation {
  static readonly #all = new Map<string, Promise<Organisation>>();
  readonly authority: Authority;
  readonly #keys = new Map<string, Promise<SecretKey>>();
  readonly #amended = new Map<string, Promise<Authority>>();

  private constructor(authority: Authority) {
    this.authority = authority;
  }

  static #named(name: string, schema: Schema, scheme: EncryptionScheme): Promise<Organisation> {
    return once(Organisation.#all, name, async () => new Organisation(await keptAuthority(name, schema, scheme)));
  }

  /** The clinic has one authority for each scheme. */
  static clinic(scheme: EncryptionScheme): Promise<Organisation> {
    return Organisation.#named(`clinic ${scheme}`, CLINIC_SCHEMA, scheme);
  }

  static lab(): Promise<Organisation> {
    return Organisation.#named("lab", { analyst: "flag" }, "ac17-lu");
  }

  keyOf({ values }: Holder): Promise<SecretKey> {
    return once(this.#keys, JSON.stringify(values), () => this.authority.issue(values));
  }

  /** The public key that adds `clause` to every policy. */
  async publicKey(clause?: string): Promise<AuthorityPublicKey> {
    if (clause === undefined) return this.authority.publicKey;
    return (await once(this.#amended, clause, () => this.authority.amend({ require: clause }))).publicKey;
  }
}
