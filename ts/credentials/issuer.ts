/** The party that certifies attributes. */

import { type Bytes, toHex } from "../engine/bytes.js";
import { now } from "../engine/clock.js";
import { type AbkeError, invalidArgument } from "../engine/errors.js";
import { LOGIN_CURVES, LOGIN_SCHEMES } from "../engine/generated/registry.js";
import { type CurveName, curveOption } from "../engine/modules.js";
import { ISSUER, type Issuance, type IssuerData } from "../engine/operations/credentials.js";
import { checkOptions, choiceOption, integerOption, refuseOptions } from "../engine/options.js";
import { newHandle } from "../engine/runner.js";
import { bytesOf, Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import { runnerFor } from "../engine/worker.js";
import type { FlagName, Schema, Values } from "../policy/index.js";
import { valuesArgument } from "../policy/values.js";
import { Credential } from "./credential.js";
import { IssuerPublicKey } from "./issuer-public-key.js";
import { claimIn, type Ledger, ledgerOption, rememberOffer, takeOffer } from "./ledger.js";
import { callOn, isLarge, type LoginScheme, madeByEngine } from "./suite.js";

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
  /** `"bls12-381"` by default. */
  curve?: CurveName;
  /** `"elh"` by default. */
  scheme?: LoginScheme;
  /** Needed for links, and for blind issuance across processes. */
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
}

/**
 * The options of `issuer.offer`.
 *
 * @example
 * await issuer.offer(values, { expires: "2040-12-31", timeout: 60_000 });
 */
export interface OfferOptions extends IssueOptions {
  /** How long the holder has to answer, in ms. Ten minutes by default. */
  timeout?: number;
}

const OFFER_TIMEOUT_MS = 600_000;
const LINK_PARTS = ["federation", "subject", "epoch"] as const;

function spentLink(): AbkeError {
  return invalidArgument("This key has already issued a credential with that link. Use a new epoch");
}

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
    this.#ledger = ledger;
  }

  /**
   * Makes a new key. To rotate, make another with the same name and schema.
   *
   * @example
   * const issuer = await Issuer.create({ name: "uni", schema: { student: "flag" }, scheme: "ibe" });
   * @throws `INVALID_ARGUMENT`, naming the option or the field; `LIMIT_EXCEEDED`
   */
  static async create<const S extends Schema>(options: IssuerOptions<S>): Promise<Issuer<S>> {
    refuseOptions(arguments[1], "Issuer.create");
    const given = checkOptions(options, "Issuer.create", ["name", "schema", "curve", "scheme", "ledger"]);
    const { name, schema, scheme = "elh" } = given;
    if (typeof name !== "string") throw invalidArgument('Issuer.create needs a name, such as "gov"');
    if (!schema) throw invalidArgument('Issuer.create needs a schema, such as { born: "date" }');
    const suite = {
      curve: curveOption(given.curve, LOGIN_CURVES),
      scheme: choiceOption(scheme, "scheme", LOGIN_SCHEMES),
    };
    const ledger = ledgerOption(given.ledger);
    return new Issuer(await runnerFor({ large: true }).call(ISSUER.createIssuer, { name, schema }, suite), ledger);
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
    const ledger = ledgerOption(given.ledger);
    const { bytes } = unpackStored(form, "Issuer");
    return new Issuer(await callOn(bytes, ISSUER.readIssuer, { issuer: bytes }), ledger);
  }

  /**
   * Makes a credential, secrets and all. With `"elh"` the holder must trust this process to forget them, since
   * they recognise each of its logins. `offer` and `respond` need no such trust.
   *
   * @example
   * const credential = await issuer.issue({ born: "1990-04-01" }, { expires: "2040-12-31" });
   * @throws `INVALID_ARGUMENT`, naming the field, or for a link that is spent or has no ledger; `CONNECTION` if the
   * ledger fails
   */
  async issue<Own extends Schema>(
    // Naming the schema through `this` lets an issuer of any schema pass as a plain `Issuer`.
    this: Issuer<Own>,
    values: NoInfer<Values<Own> | readonly FlagName<Own>[]>,
    options?: IssueOptions,
  ): Promise<Credential<Own>> {
    const input = this.#statement(values, checkOptions(options, "issue", ["expires", "link"]));
    const { credential, link } = await callOn(input.issuer, ISSUER.issue, input);
    // The claim comes last, so that a bad value cannot spend the link. Until then the credential has not left here.
    try {
      if (link && !(await this.#claim(link))) throw spentLink();
    } catch (error) {
      credential.bytes.fill(0);
      throw error;
    }
    return new Credential(credential);
  }

  /**
   * Starts a blind issuance by fixing the values. Whoever holds the offer can redeem it, once, and can read the
   * values in it, so send it only to the authenticated holder, for `Credential.request`.
   *
   * @example
   * app.post("/offer", async (request, response) => response.end(await issuer.offer(request.user.attributes)));
   * @throws `INVALID_ARGUMENT`, naming the field, or with `"ibe"`, where `issue` already hides logins from the issuer
   */
  async offer<Own extends Schema>(
    this: Issuer<Own>,
    values: NoInfer<Values<Own> | readonly FlagName<Own>[]>,
    options?: OfferOptions,
  ): Promise<Uint8Array<ArrayBuffer>> {
    const { timeout = OFFER_TIMEOUT_MS, ...rest } = checkOptions(options, "offer", ["expires", "link", "timeout"]);
    const statement = this.#statement(values, rest);
    const deadline = statement.now + Math.ceil(integerOption(timeout, "timeout", 1) / 1000);
    const input = { ...statement, deadline, inLedger: this.#ledger !== undefined };
    const { offer, id } = await callOn(input.issuer, ISSUER.offerBlind, input);
    if (!input.inLedger) rememberOffer(toHex(id), deadline, statement.now);
    return offer;
  }

  /**
   * Checks a holder's request and signs it. An offer is signed once, so a retry starts from a new offer.
   *
   * @example
   * app.post("/respond", express.raw(), async (request, response) => response.end(await issuer.respond(request.body)));
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`; `WRONG_AUTHORITY` for another key's offer; `PEER_MISBEHAVED` for a
   * changed offer or a wrong proof; `EXPIRED`; `INVALID_ARGUMENT` for a spent offer or link; `CONNECTION` if the
   * ledger fails
   */
  async respond(request: Uint8Array): Promise<Uint8Array<ArrayBuffer>> {
    refuseOptions(arguments[1], "respond");
    const { bytes } = unpackStored(request, "IssuanceRequest");
    const [issuer, suite, handle] = [bytesOf(this), this.publicKey, newHandle()];
    const runner = runnerFor({ large: isLarge(issuer) });
    try {
      const claims = await runner.call(ISSUER.checkBlind, { issuer, request: bytes, now: now(), handle }, suite);
      if (!(claims.offerInLedger ? await this.#claim(claims.offer) : takeOffer(toHex(claims.offer)))) {
        throw invalidArgument("This offer is spent, or another process made it with no ledger. Ask for a new offer");
      }
      if (claims.link && !(await this.#claim(claims.link))) throw spentLink();
      return await runner.call(ISSUER.signBlind, { handle }, suite);
    } catch (error) {
      // A runner that has died took the state with it.
      runner.call(ISSUER.discardBlind, { handle }, suite).catch(() => {});
      throw error;
    }
  }

  #statement(values: unknown, { expires, link }: IssueOptions): Issuance {
    if (typeof values !== "object" || values === null) {
      throw invalidArgument("The values must be an object of attributes, or a list of flag names");
    }
    if (link !== undefined) {
      const parts = checkOptions(link, "link", LINK_PARTS);
      const bad = LINK_PARTS.find((part) => typeof parts[part] !== "string" || !parts[part]);
      if (bad) throw invalidArgument(`link.${bad} must be a string that is not empty`);
      this.#needLedger();
    }
    const parts = link && LINK_PARTS.map((part) => link[part]);
    return {
      issuer: bytesOf(this),
      values: valuesArgument(values, this.publicKey.schema),
      expires,
      link: parts,
      now: now(),
    };
  }

  #needLedger(): Ledger {
    if (this.#ledger) return this.#ledger;
    throw invalidArgument("This issuance needs a ledger. Pass { ledger } to Issuer.create or Issuer.from");
  }

  #claim(id: Bytes): Promise<boolean> {
    return claimIn(this.#needLedger(), toHex(id));
  }
}
