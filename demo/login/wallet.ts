/** The visitor's credentials, kept in the browser with `abke/store`. */

import { Credential } from "abke";
import { openStore, type Store } from "abke/store";
import { fetchIssuerKeys, type IssuerKeys, requestCredential } from "./api.js";
import { type Person, valuesOf } from "./people.js";
import { ISSUER_NAMES } from "./rooms.js";

export class Wallet {
  credentials: readonly Credential[] = [];
  /** Undefined where the browser refuses storage. The credentials then last as long as the page. */
  #store: Store | undefined;

  get persistent(): boolean {
    return this.#store !== undefined;
  }

  async load(): Promise<void> {
    this.#store = await openStore("login demo").catch(() => undefined);
    // One that cannot be read is as good as none, since a new one is a click away.
    const kept = await Promise.all(ISSUER_NAMES.map((name) => this.#store?.get(name, Credential).catch(() => {})));
    this.credentials = kept.filter((credential) => credential !== undefined);
  }

  /** Forgets the credentials if the issuers now have other keys, and says whether it did. */
  dropIfOutdated(keys: IssuerKeys): boolean {
    const current = Object.values(keys).map(({ id }) => id);
    if (this.credentials.every(({ issuer }) => current.includes(issuer.id))) return false;
    // The store is left alone, since another tab may have put new ones there.
    this.credentials = [];
    return true;
  }

  async issue(person: Person): Promise<void> {
    const keys = await fetchIssuerKeys();
    const values = valuesOf(person);
    const subject = crypto.randomUUID();
    this.credentials = await Promise.all(
      ISSUER_NAMES.map((name) => requestCredential(keys[name], values[name], subject)),
    );
    await Promise.all(this.credentials.map((credential) => this.#store?.set(credential.issuer.name, credential)));
  }

  async forget(): Promise<void> {
    await this.#store?.clear();
    this.credentials = [];
  }
}
