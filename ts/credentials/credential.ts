/** What a holder keeps, and the holder's half of blind issuance. */

import { webCrypto } from "../engine/bytes.js";
import { invalidArgument } from "../engine/errors.js";
import { deepFreeze } from "../engine/freeze.js";
import { type CredentialData, HOLDER, type StatementData, type TermsData } from "../engine/operations/credentials.js";
import { checkOptions, refuseOptions } from "../engine/options.js";
import { bytesOf, isFromStore, Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import type { FieldName, Schema, Values } from "../policy/index.js";
import { type HolderSecret, holderSecretOption } from "./holder-secret.js";
import { IssuerPublicKey } from "./issuer-public-key.js";
import { callOn, madeByEngine } from "./suite.js";

/**
 * What an issuer has offered to certify.
 *
 * @example
 * const { values, expires, subject } = await Credential.readOffer(gov, offer);
 */
export interface OfferedCredential<S extends Schema = Schema> {
  /** The values that the credential will have. */
  readonly values: Values<S>;
  /** The last valid UTC day. */
  readonly expires: string;
  /** Who the issuer takes the holder to be. An issuer with pseudonyms always says. */
  readonly subject: string | undefined;
}

/**
 * A blind issuance that waits for the issuer's response. It holds the credential's secrets, and cannot be stored.
 *
 * @example
 * const pending = await Credential.request(gov, offer);
 * const credential = await pending.finish(await post("/respond", pending.request));
 */
export interface PendingCredential<S extends Schema = Schema> extends OfferedCredential<S> {
  /** What to send to the issuer, for `issuer.complete` or `issuer.respond`. */
  readonly request: Uint8Array<ArrayBuffer>;
  /**
   * Verifies the issuer's response. After a failure it may be called again.
   *
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`; `PEER_MISBEHAVED` if a signature is wrong
   */
  finish(response: Uint8Array): Promise<Credential<S>>;
}

function offerInput(issuer: unknown, offer: unknown, method: string): { key: Uint8Array; offer: Uint8Array } {
  if (!(issuer instanceof IssuerPublicKey)) throw invalidArgument(`${method} takes an IssuerPublicKey first`);
  return { key: bytesOf(issuer), offer: unpackStored(offer, "IssuanceOffer").bytes };
}

function offered<S extends Schema>({ values, expires, subject }: TermsData): OfferedCredential<S> {
  return { values: deepFreeze(values as Values<S>), expires, subject: subject ?? undefined };
}

/**
 * Certified attribute values, with the secrets that prove them. Whoever copies it can log in with it.
 *
 * @example
 * localStorage.credential = credential.toText();
 * const credentials = [await Credential.from(localStorage.credential)];
 * const session = await connect(url, { credentials, approve });
 */
export class Credential<S extends Schema = Schema> extends Stored {
  /** The key that it was verified against. Compare its `id` with the one that the issuer publishes. */
  readonly issuer: IssuerPublicKey<S>;
  readonly #fields: readonly string[];
  readonly #statement: StatementData;

  /** Not for callers: use `Credential.from` or `issuer.issue`. */
  constructor(data: CredentialData) {
    super(madeByEngine(data, "Credential.from"));
    const { issuer, fields, values, expires, linked, pseudonyms, revocationId } = data;
    this.issuer = new IssuerPublicKey(issuer);
    this.#fields = deepFreeze(fields);
    this.#statement = deepFreeze({ values, expires, linked, pseudonyms, revocationId });
  }

  /**
   * Reads what `toBytes` or `toText` gave, and verifies each signature and each secret in it.
   *
   * @example
   * const credential = await Credential.from(localStorage.credential);
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from<S extends Schema = Schema>(form: StoredForm): Promise<Credential<S>> {
    refuseOptions(arguments[1], "Credential.from");
    const { bytes } = unpackStored(form, "Credential");
    return new Credential(
      await callOn(bytes, HOLDER.readCredential, { credential: bytes, verified: isFromStore(form) }),
    );
  }

  /**
   * Reads what `issuer.offer` gave, for a holder who wants to see it before choosing a `holderSecret`.
   *
   * @example
   * const { subject } = await Credential.readOffer(gov, offer);
   * @throws `WRONG_AUTHORITY` for another issuer's offer; `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async readOffer<S extends Schema>(
    issuer: IssuerPublicKey<S>,
    offer: Uint8Array,
  ): Promise<OfferedCredential<S>> {
    refuseOptions(arguments[2], "Credential.readOffer");
    const input = offerInput(issuer, offer, "Credential.readOffer");
    return offered(await callOn(input.key, HOLDER.readOfferBlind, input));
  }

  /**
   * Answers `issuer.offer` with secrets that the issuer never sees, so that it cannot recognise a login.
   * Take `issuer` from where everyone does: a key made for one holder would identify them.
   * An issuer with pseudonyms needs `holderSecret`, the same one at each renewal. Any other refuses it.
   *
   * @example
   * const pending = await Credential.request(gov, await post("/offer"));
   * const credential = await pending.finish(await post("/respond", pending.request));
   * @throws `WRONG_AUTHORITY` for another issuer's offer; `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async request<S extends Schema>(
    issuer: IssuerPublicKey<S>,
    offer: Uint8Array,
    options?: { holderSecret?: HolderSecret },
  ): Promise<PendingCredential<S>> {
    const holderSecret = holderSecretOption(checkOptions(options, "Credential.request", ["holderSecret"]).holderSecret);
    const secret = webCrypto().getRandomValues(new Uint8Array(32));
    const input = { ...offerInput(issuer, offer, "Credential.request"), secret, holderSecret };
    const { request, ...terms } = await callOn(input.key, HOLDER.requestBlind, input);
    return {
      request,
      ...offered<S>(terms),
      async finish(response) {
        refuseOptions(arguments[1], "finish");
        const { bytes } = unpackStored(response, "IssuanceResponse");
        return new Credential(await callOn(input.key, HOLDER.finishBlind, { ...input, response: bytes }));
      },
    };
  }

  /** The certified values. A delegated credential has only those of its `fields`. */
  get values(): Partial<Values<S>> {
    return this.#statement.values as Partial<Values<S>>;
  }

  /** The fields that it can answer for: all of the schema's, unless it was delegated. */
  get fields(): readonly FieldName<S>[] {
    return this.#fields as readonly FieldName<S>[];
  }

  /** The last valid UTC day, as `YYYY-MM-DD`. */
  get expires(): string {
    return this.#statement.expires;
  }

  /** Whether it was issued with a `link`, which a policy that spans issuers needs. */
  get linked(): boolean {
    return this.#statement.linked;
  }

  /** Whether it can show a pseudonym. That takes an issuer with pseudonyms, and a delegate never can. */
  get pseudonyms(): boolean {
    return this.#statement.pseudonyms;
  }

  /** What its issuer lists to revoke it, if the key is revocable. It means something only with `issuer.id`. */
  get revocationId(): number | undefined {
    return this.#statement.revocationId ?? undefined;
  }

  /**
   * Makes a credential with only these fields, the same expiry and revocation id, and no link or pseudonym. It needs
   * no issuer.
   * With `"elh"`, a holder and its delegates can recognise one another's logins.
   *
   * @example
   * const countryOnly = await credential.delegate(["country"]);
   * @throws `INVALID_ARGUMENT` for a field that this credential does not hold
   */
  async delegate(fields: readonly FieldName<S>[]): Promise<Credential<S>> {
    refuseOptions(arguments[1], "delegate");
    if (!Array.isArray(fields) || !Array.from(fields).every((field) => typeof field === "string")) {
      throw invalidArgument("delegate takes a list of field names");
    }
    const credential = bytesOf(this);
    return new Credential(await callOn(credential, HOLDER.delegate, { credential, fields }));
  }
}
