/** A server's signing key, and the public half that clients pin. */

import { madeByEngine } from "../credentials/suite.js";
import type { Bytes } from "../engine/bytes.js";
import { DEFAULT_CURVE, type Suite } from "../engine/modules.js";
import { CLIENT, type IdentityData, SERVER } from "../engine/operations/login.js";
import { refuseOptions } from "../engine/options.js";
import { here } from "../engine/runner.js";
import { Stored, type StoredForm, unpackStored } from "../engine/stored.js";

/** Ed25519 is the same in every login module. */
const SUITE: Suite = { curve: DEFAULT_CURVE, scheme: "ed25519" };

/**
 * The public half of a `ServerIdentity`. A client that pins it logs in to no other server.
 *
 * @example
 * await connect(url, { credentials, approve, serverKey: await ServerKey.from(publishedText) });
 */
export class ServerKey extends Stored {
  /** Not for callers: use `ServerKey.from` or `identity.publicKey`. */
  constructor(data: { bytes: Bytes }) {
    super(madeByEngine(data, "ServerKey.from"));
  }

  /**
   * Reads what `toBytes` or `toText` gave.
   *
   * @example
   * const serverKey = await ServerKey.from(publishedText);
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from(form: StoredForm): Promise<ServerKey> {
    refuseOptions(arguments[1], "ServerKey.from");
    return new ServerKey(await here.call(CLIENT.readServerKey, { key: unpackStored(form, "ServerKey").bytes }, SUITE));
  }
}

/**
 * An Ed25519 key with which a server signs each offer. Keep it secret.
 *
 * @example
 * const identity = await ServerIdentity.create();
 * const server = await createServer({ issuers, policy, identity, port: 0, onSession });
 * console.log(identity.publicKey.toText());
 */
export class ServerIdentity extends Stored {
  /** What clients pin as `serverKey`. */
  readonly publicKey: ServerKey;

  private constructor(data: IdentityData) {
    super(madeByEngine(data, "ServerIdentity.create or ServerIdentity.from"));
    this.publicKey = new ServerKey(data.publicKey);
  }

  /**
   * Makes a new key.
   *
   * @example
   * await writeFile("server.key", (await ServerIdentity.create()).toText(), { mode: 0o600 });
   * @throws `UNSUPPORTED_PLATFORM`
   */
  static async create(): Promise<ServerIdentity> {
    refuseOptions(arguments[0], "ServerIdentity.create");
    return new ServerIdentity(await here.call(SERVER.createIdentity, {}, SUITE));
  }

  /**
   * Reads what `toBytes` or `toText` gave.
   *
   * @example
   * const identity = await ServerIdentity.from(await readFile("server.key"));
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from(form: StoredForm): Promise<ServerIdentity> {
    refuseOptions(arguments[1], "ServerIdentity.from");
    return new ServerIdentity(
      await here.call(SERVER.readIdentity, { identity: unpackStored(form, "ServerIdentity").bytes }, SUITE),
    );
  }
}
