/** What callers tell an issuer. */

import type { CurveName } from "../engine/modules.js";
import type { Schema } from "../policy/index.js";
import type { HolderSecret } from "./holder-secret.js";
import type { Ledger } from "./ledger.js";
import type { LoginScheme } from "./suite.js";

/**
 * The choices of `Issuer.create`. All but the ledger are fixed in the key.
 *
 * @example
 * await Issuer.create({ name: "gov", schema: { born: "date" }, ledger: new MemoryLedger() });
 */
export interface IssuerOptions<S extends Schema = Schema> {
  /** The name that visitors are shown, and that policies put before a field. */
  name: string;
  /** The fields of its credentials. */
  schema: S;
  /** `"bls12-381"` by default, or `"bn254"`. The other curves are only for encryption. */
  curve?: CurveName;
  /** `"elh"` by default. */
  scheme?: LoginScheme;
  /** Lets its credentials show a lasting pseudonym at each site. `"elh"` only. */
  pseudonyms?: boolean;
  /** Gives each credential an id, which `revocationList` can withdraw. */
  revocable?: boolean;
  /** Needed for pseudonyms, revocation and links, and for blind issuance across processes. */
  ledger?: Ledger;
}

/**
 * Ties together credentials from several issuers. Each must have authenticated the same subject.
 *
 * @example
 * await issuer.issue(values, { link: { federation: "eu-campus", subject: "DE/1234567", epoch: "2040" } });
 */
export interface CredentialLink {
  /** A name that the issuers have agreed on. */
  federation: string;
  /** Who the holder is, written alike by each issuer. */
  subject: string;
  /** An issuer's key signs once for each subject and epoch. */
  epoch: string;
}

/**
 * The options of `issuer.issue`.
 *
 * @example
 * await issuer.issue(values, { expires: "2040-12-31" });
 */
export interface IssueOptions {
  /** The last valid UTC day, as `YYYY-MM-DD` or a `Date`, which stands for its whole day. One year on by default. */
  expires?: string | Date;
  /** Needs a ledger. */
  link?: CredentialLink;
  /**
   * Needed if the issuer has pseudonyms. This process then knows every pseudonym of the holder, and must itself see
   * that no person gets two secrets. `offer` has neither drawback.
   */
  holderSecret?: HolderSecret;
}

/**
 * The options of `issuer.offer`.
 *
 * @example
 * await issuer.offer(values, { expires: "2040-12-31", timeout: 60_000 });
 */
export interface OfferOptions extends Omit<IssueOptions, "holderSecret"> {
  /**
   * Who the holder is, written alike at each renewal. `complete` gives it back. An issuer with pseudonyms needs it,
   * and allows each subject one secret. One that is only revocable may give it.
   */
  subject?: string;
  /** How long the holder has to answer, in ms. Ten minutes by default. */
  timeout?: number;
}
