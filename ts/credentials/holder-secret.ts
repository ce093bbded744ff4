/** What makes a holder's pseudonyms last. */

import type { Bytes } from "../engine/bytes.js";
import { invalidArgument } from "../engine/errors.js";
import { DEFAULT_CURVE } from "../engine/modules.js";
import { HOLDER } from "../engine/operations/credentials.js";
import { refuseOptions } from "../engine/options.js";
import { here } from "../engine/runner.js";
import { bytesOf, Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import { madeByEngine } from "./suite.js";

/** Picks the module. A secret belongs to no curve. */
const SUITE = { curve: DEFAULT_CURVE, scheme: "elh" } as const;

/**
 * The secret that a holder's pseudonyms come from. Keep it for life, and keep a copy: each renewal needs it, and
 * whoever has it can work out the holder's pseudonym at any site.
 *
 * @example
 * const holderSecret = await HolderSecret.create();
 * localStorage.holderSecret = holderSecret.toText();
 * const pending = await Credential.request(gov, offer, { holderSecret });
 */
export class HolderSecret extends Stored {
  private constructor(data: { bytes: Bytes }) {
    super(madeByEngine(data, "HolderSecret.create or HolderSecret.from"));
  }

  /**
   * Makes a new secret. One serves any number of issuers, on any curve.
   *
   * @example
   * const holderSecret = await HolderSecret.create();
   * @throws `INVALID_ARGUMENT` for any option
   */
  static async create(): Promise<HolderSecret> {
    refuseOptions(arguments[0], "HolderSecret.create");
    return new HolderSecret(await here.call(HOLDER.loadHolderSecret, { holderSecret: undefined }, SUITE));
  }

  /**
   * Reads what `toBytes` or `toText` gave.
   *
   * @example
   * const holderSecret = await HolderSecret.from(localStorage.holderSecret);
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from(form: StoredForm): Promise<HolderSecret> {
    refuseOptions(arguments[1], "HolderSecret.from");
    const holderSecret = unpackStored(form, "HolderSecret").bytes;
    return new HolderSecret(await here.call(HOLDER.loadHolderSecret, { holderSecret }, SUITE));
  }
}

/** The bytes of a caller's `holderSecret` option. */
export function holderSecretOption(secret: unknown): Bytes | undefined {
  if (secret === undefined || secret instanceof HolderSecret) return secret && bytesOf(secret);
  throw invalidArgument("holderSecret must be a HolderSecret. Load a stored one with HolderSecret.from");
}
