/** The party that certifies attributes. */

import { toHex } from "../engine/bytes.js";
import { DAY_MS, now } from "../engine/clock.js";
import { invalidArgument } from "../engine/errors.js";
import { LOGIN_SCHEMES } from "../engine/generated/registry.js";
import { loginCurveOption } from "../engine/modules.js";
import { type CredentialData, ISSUER, type Issuance, type IssuerData } from "../engine/operations/credentials.js";
import { booleanOption, checkOptions, choiceOption, integerOption, refuseOptions } from "../engine/options.js";
import { newHandle } from "../engine/runner.js";
import { bytesOf, Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import { runnerFor } from "../engine/worker.js";
import type { FlagName, Schema, Values } from "../policy/index.js";
import { valuesArgument } from "../policy/values.js";
import { claimLink, redeem, rememberOffer, withFreeId } from "./claims.js";
import { Credential } from "./credential.js";
import { holderSecretOption } from "./holder-secret.js";
import type { IssueOptions, IssuerOptions, OfferOptions } from "./issuer-options.js";
import { IssuerPublicKey } from "./issuer-public-key.js";
import { type Ledger, ledgerOption, needLedger } from "./ledger.js";
import { nextListTime, RevocationList, revokedIds } from "./revocation-list.js";
import { callOn, isLarge, madeByEngine } from "./suite.js";

/**
 * What `issuer.complete` gives.
 *
 * @example
 * const { response, revocationId, subject } = await issuer.complete(request);
 * await db.insert({ subject, keyId: issuer.publicKey.id, revocationId });
 */
export interface Completion {
  /** What to send to the holder, for `finish`. */
  response: Uint8Array<ArrayBuffer>;
  /** The new credential's, if the key is revocable. Store it with the key's id: under another key it is a stranger's. */
  revocationId: number | undefined;
  /** The offer's `subject`. File the id under this, since whoever sends the request may be someone else. */
  subject: string | undefined;
}

const OFFER_TIMEOUT_MS = 600_000;
const MAX_LIST_LIFE_MS = 3650 * DAY_MS;
const LINK_PARTS = ["federation", "subject", "epoch"] as const;

/**
 * An issuer's secret key. Whoever has it can make any credential, so keep it secret, and keep a copy.
 *
 * @example
 * const issuer = await Issuer.create({ name: "gov", schema: { born: "date" } });
 * const credential = await issuer.issue({ born: "1990-04-01" });
 */
export class Issuer<S extends Schema = Schema> extends Stored {
  /** What to publish. */
  readonly publicKey: IssuerPublicKey<S>;
  readonly #ledger: Ledger | undefined;

  private constructor(data: IssuerData, ledger: Ledger | undefined) {
    super(madeByEngine(data, "Issuer.create or Issuer.from"));
    this.publicKey = new IssuerPublicKey(data.publicKey);
    this.#ledger = ledgerOption(ledger, this.publicKey);
  }

  /**
   * Makes a new key. To rotate, make another with the same name, schema and ledger. Its flags may differ.
   *
   * @example
   * const issuer = await Issuer.create({ name: "uni", schema: { student: "flag" }, scheme: "ibe" });
   * @throws `INVALID_ARGUMENT`, naming the option or the field; `LIMIT_EXCEEDED`
   */
  static async create<const S extends Schema>(options: IssuerOptions<S>): Promise<Issuer<S>> {
    refuseOptions(arguments[1], "Issuer.create");
    const known = ["name", "schema", "curve", "scheme", "pseudonyms", "revocable", "ledger"] as const;
    const given = checkOptions(options, "Issuer.create", known);
    const { name, schema, scheme = "elh" } = given;
    if (typeof name !== "string") throw invalidArgument('Issuer.create needs a name, such as "gov"');
    if (!schema) throw invalidArgument('Issuer.create needs a schema, such as { born: "date" }');
    const suite = {
      curve: loginCurveOption(given.curve),
      scheme: choiceOption(scheme, "scheme", LOGIN_SCHEMES),
    };
    const pseudonyms = booleanOption(given.pseudonyms, "pseudonyms");
    const revocable = booleanOption(given.revocable, "revocable");
    if (pseudonyms && scheme === "ibe")
      throw invalidArgument('Pseudonyms need the "elh" scheme. An "ibe" issuer has none');
    const ledger = ledgerOption(given.ledger, { pseudonyms });
    if (!ledger && (pseudonyms || revocable)) {
      throw invalidArgument(
        `An issuer with ${pseudonyms ? "pseudonyms" : "revocation"} needs a ledger. Pass { ledger }`,
      );
    }
    const input = { name, schema, pseudonyms, revocable };
    return new Issuer(await runnerFor({ large: true }).call(ISSUER.createIssuer, input, suite), ledger);
  }

  /**
   * Reads what `toBytes` or `toText` gave, and checks the secret against its public key.
   *
   * @example
   * const issuer = await Issuer.from(await readFile("gov.key"), { ledger: new FileLedger("claims") });
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from<S extends Schema = Schema>(form: StoredForm, options?: { ledger?: Ledger }): Promise<Issuer<S>> {
    // `list.map(Issuer.from)` passes an index where the options go.
    const given = checkOptions(typeof options === "number" ? undefined : options, "Issuer.from", ["ledger"]);
    const { bytes } = unpackStored(form, "Issuer");
    return new Issuer(await callOn(bytes, ISSUER.readIssuer, { issuer: bytes }), given.ledger);
  }

  /**
   * Makes a credential, secrets and all. With `"elh"` the holder must trust this process to forget them, since
   * they recognise each of its logins. `offer` and `respond` need no such trust.
   *
   * @example
   * const credential = await issuer.issue({ born: "1990-04-01" }, { expires: "2040-12-31" });
   * @throws `INVALID_ARGUMENT`, naming the field, or for a link that is spent or has no ledger; `CONNECTION` if the
   * ledger fails; `LIMIT_EXCEEDED` if the key is running out of revocation ids
   */
  async issue<Own extends Schema>(
    // Naming the schema through `this` lets an issuer of any schema pass as a plain `Issuer`.
    this: Issuer<Own>,
    values: NoInfer<Values<Own> | readonly FlagName<Own>[]>,
    options?: IssueOptions,
  ): Promise<Credential<Own>> {
    const { holderSecret, ...rest } = checkOptions(options, "issue", ["expires", "link", "holderSecret"]);
    const input = { ...this.#statement(values, rest), holderSecret: holderSecretOption(holderSecret) };
    const withheld: CredentialData[] = [];
    try {
      // The claims come last, so that a bad value cannot spend the link. Until then no credential has left here.
      const { credential, link } = await withFreeId(this.#ledger, async () => {
        const issued = await callOn(input.issuer, ISSUER.issue, input);
        withheld.push(issued.credential);
        return issued;
      });
      await claimLink(this.#ledger, link);
      withheld.pop();
      return new Credential(credential);
    } finally {
      for (const { bytes } of withheld) bytes.fill(0);
    }
  }

  /**
   * Starts a blind issuance by fixing the values. Whoever holds the offer can redeem it, once, and can read the
   * values in it, so send it only to the authenticated holder, for `Credential.request`.
   *
   * @example
   * app.post("/offer", async (request, response) => response.end(await issuer.offer(request.user.attributes)));
   * @throws `INVALID_ARGUMENT`, naming the field, or with `"ibe"`, where `issue` already hides logins from the issuer;
   * `CONNECTION` if the ledger fails; `LIMIT_EXCEEDED` if the key is running out of revocation ids
   */
  async offer<Own extends Schema>(
    this: Issuer<Own>,
    values: NoInfer<Values<Own> | readonly FlagName<Own>[]>,
    options?: OfferOptions,
  ): Promise<Uint8Array<ArrayBuffer>> {
    const given = checkOptions(options, "offer", ["expires", "link", "subject", "timeout"]);
    const { timeout = OFFER_TIMEOUT_MS, subject, ...rest } = given;
    if (subject !== undefined && typeof subject !== "string") throw invalidArgument("subject must be a string");
    const statement = this.#statement(values, rest);
    const deadline = statement.now + Math.ceil(integerOption(timeout, "timeout", 1) / 1000);
    const input = { ...statement, deadline, subject, inLedger: this.#ledger !== undefined };
    const { offer, id } = await withFreeId(this.#ledger, () => callOn(input.issuer, ISSUER.offerBlind, input));
    if (!input.inLedger) rememberOffer(toHex(id), deadline, statement.now);
    return offer;
  }

  /**
   * Checks a holder's request and signs it. An offer is signed once. If the ledger fails, nothing is signed, and this
   * process takes the same request again, unless the ledger stored a claim and failed to say so.
   *
   * @example
   * const { response, revocationId } = await issuer.complete(request.body);
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`; `WRONG_AUTHORITY` for another key's offer; `PEER_MISBEHAVED` for a
   * changed offer or a wrong proof; `EXPIRED`; `INVALID_ARGUMENT` for a spent offer or link, or if the subject or the
   * holder's secret is enrolled with another, which `error.conflict` names; `CONNECTION` if the ledger fails
   */
  async complete(request: Uint8Array): Promise<Completion> {
    refuseOptions(arguments[1], "complete");
    const { bytes } = unpackStored(request, "IssuanceRequest");
    const [issuer, suite, handle] = [bytesOf(this), this.publicKey, newHandle()];
    const runner = runnerFor({ large: isLarge(issuer) });
    try {
      const claims = await runner.call(ISSUER.checkBlind, { issuer, request: bytes, now: now(), handle }, suite);
      await redeem(this.#ledger, claims);
      const response = await runner.call(ISSUER.signBlind, { handle }, suite);
      return { response, revocationId: claims.revocationId ?? undefined, subject: claims.subject ?? undefined };
    } catch (error) {
      // A runner that has died took the state with it.
      runner.call(ISSUER.discardBlind, { handle }, suite).catch(() => {});
      throw error;
    }
  }

  /**
   * The `response` of `complete`, for an issuer that is not revocable.
   *
   * @example
   * app.post("/respond", express.raw(), async (request, response) => response.end(await issuer.respond(request.body)));
   * @throws `INVALID_ARGUMENT` if the key is revocable, since the id would be lost; and as `complete` does
   */
  async respond(request: Uint8Array): Promise<Uint8Array<ArrayBuffer>> {
    refuseOptions(arguments[1], "respond");
    if (this.publicKey.revocable) {
      throw invalidArgument("This issuer is revocable, so use complete, and store the revocationId that it gives");
    }
    return (await this.complete(request)).response;
  }

  /**
   * Signs the list of this key's revoked credentials. It replaces the last list, so give every revoked id whose
   * credential has not expired, in any order. Publish a new one before it lapses, even if nothing has changed.
   *
   * @example
   * const list = await issuer.revocationList([stolen.revocationId], { validFor: 86_400_000 });
   * @throws `INVALID_ARGUMENT`, also if the key is not revocable; `LIMIT_EXCEEDED` past 250,000 ids
   */
  async revocationList(
    ids: Iterable<number>,
    options?: { /** How long the list counts, in ms. A day by default. */ validFor?: number },
  ): Promise<RevocationList> {
    const { validFor = DAY_MS } = checkOptions(options, "revocationList", ["validFor"]);
    const life = integerOption(validFor, "validFor", 1, MAX_LIST_LIFE_MS);
    const input = { issuer: bytesOf(this), ids: revokedIds(ids), madeAt: nextListTime(this.publicKey.id) };
    return new RevocationList(
      await callOn(input.issuer, ISSUER.writeList, { ...input, lapsesAt: input.madeAt + life }),
    );
  }

  #statement(values: unknown, { expires, link }: IssueOptions): Issuance {
    if (typeof values !== "object" || values === null) {
      throw invalidArgument("The values must be an object of attributes, or a list of flag names");
    }
    if (link !== undefined) {
      const parts = checkOptions(link, "link", LINK_PARTS);
      const bad = LINK_PARTS.find((part) => typeof parts[part] !== "string" || !parts[part]);
      if (bad) throw invalidArgument(`link.${bad} must be a string that is not empty`);
    }
    if (link !== undefined || this.publicKey.pseudonyms || this.publicKey.revocable) needLedger(this.#ledger);
    const parts = link && LINK_PARTS.map((part) => link[part]);
    return {
      issuer: bytesOf(this),
      values: valuesArgument(values, this.publicKey.schema),
      expires,
      link: parts,
      now: now(),
    };
  }
}
