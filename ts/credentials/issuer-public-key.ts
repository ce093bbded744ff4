/** What an issuer publishes. */

import { toHex } from "../engine/bytes.js";
import { now } from "../engine/clock.js";
import { AbkeError, invalidArgument } from "../engine/errors.js";
import { deepFreeze } from "../engine/freeze.js";
import type { CurveName } from "../engine/modules.js";
import { HOLDER, type IssuerKeyData } from "../engine/operations/credentials.js";
import { SERVER } from "../engine/operations/login.js";
import { booleanOption, checkOptions, refuseOptions } from "../engine/options.js";
import { bytesOf, Stored, type StoredForm, unpackStored } from "../engine/stored.js";
import { runnerFor } from "../engine/worker.js";
import type { Circuits, Schema } from "../policy/index.js";
import { callWithCircuits } from "./circuits.js";
import { listsOption, type RevocationList } from "./revocation-list.js";
import { callOn, type LoginScheme, madeByEngine, suiteOf } from "./suite.js";

/**
 * What a login under some policy has to do.
 *
 * @example
 * const { inputBits, andGates } = await issuer.publicKey.cost("born <= today - 18 years");
 */
export interface LoginCost {
  /** The credential bits that it reads, the expiry's included. These take most of the time. */
  inputBits: number;
  /** Each adds 16 bytes to what the server sends. */
  andGates: number;
}

/**
 * What a server needs to accept an issuer's credentials. It holds no secret.
 *
 * @example
 * const gov = await IssuerPublicKey.from(await readFile("gov.pub"));
 * const server = await createServer({ issuers: { gov }, policy: "born <= today - 18 years", port: 0, onSession });
 */
export class IssuerPublicKey<S extends Schema = Schema> extends Stored {
  /** The name that visitors are shown, and that policies put before a field. */
  readonly name: string;
  /** The fields of its credentials. */
  readonly schema: S;
  /** A hash of the whole key, in hex. It tells apart the keys of one name. */
  readonly id: string;
  readonly curve: CurveName;
  readonly scheme: LoginScheme;
  /** Whether its credentials can show a pseudonym. */
  readonly pseudonyms: boolean;
  /** Whether its credentials can be revoked. A server then needs a current `RevocationList` for it. */
  readonly revocable: boolean;

  /** Not for callers: use `IssuerPublicKey.from` or `issuer.publicKey`. */
  constructor(data: IssuerKeyData) {
    super(madeByEngine(data, "IssuerPublicKey.from"));
    this.name = data.name;
    this.schema = deepFreeze(data.schema as S);
    this.id = toHex(data.id);
    this.pseudonyms = data.pseudonyms;
    this.revocable = data.revocable;
    ({ curve: this.curve, scheme: this.scheme } = suiteOf(data.bytes));
  }

  /**
   * Reads what `toBytes` or `toText` gave, and checks every point in it.
   *
   * @example
   * const gov = await IssuerPublicKey.from(process.env.GOV_KEY);
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from<S extends Schema = Schema>(form: StoredForm): Promise<IssuerPublicKey<S>> {
    refuseOptions(arguments[1], "IssuerPublicKey.from");
    const { bytes } = unpackStored(form, "IssuerPublicKey");
    return new IssuerPublicKey(await callOn(bytes, HOLDER.readIssuerKey, { key: bytes }));
  }

  /**
   * Compiles a login policy over this issuer's fields, and says how large it is. `pseudonym` and `revocations`
   * add what they would to a login.
   *
   * @example
   * const { inputBits, andGates } = await gov.cost("born <= today - 18 years");
   * @throws `POLICY_SYNTAX`, `POLICY_INVALID`, `INVALID_ARGUMENT`, `LIMIT_EXCEEDED`; `WRONG_AUTHORITY` for another key's
   * list; `EXPIRED` for a lapsed one
   */
  async cost(
    policy: string,
    options?: { circuits?: Circuits; pseudonym?: boolean; revocations?: readonly RevocationList[] },
  ): Promise<LoginCost> {
    const {
      circuits,
      pseudonym,
      revocations = [],
    } = checkOptions(options, "cost", ["circuits", "pseudonym", "revocations"]);
    if (typeof policy !== "string") throw invalidArgument("The policy must be a string");
    const lists = listsOption(revocations);
    for (const { keyId, lapsesAt } of lists) {
      if (keyId !== this.id)
        throw new AbkeError("WRONG_AUTHORITY", "This revocation list belongs to another issuer key");
      if (lapsesAt <= Date.now()) throw new AbkeError("EXPIRED", "This revocation list has lapsed. Get a new one");
    }
    const input = {
      version: 2 as const,
      issuers: [bytesOf(this)],
      policy,
      pseudonym: booleanOption(pseudonym, "pseudonym") ? { issuer: this.name, site: "", topic: "" } : undefined,
      lists: lists.sort((a, b) => b.madeAt - a.madeAt).map(bytesOf),
      now: now(),
    };
    return callWithCircuits(
      runnerFor({ large: circuits !== undefined || lists.length > 0 }),
      SERVER.cost,
      input,
      this,
      circuits,
    );
  }
}
