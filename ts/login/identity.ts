/** A server's signing key, and the public half that clients pin. */

import { call, madeByEngine } from "../credentials/suite.js";
import type { Bytes } from "../engine/bytes.js";
import { here } from "../engine/runner.js";
import { Stored, type StoredForm, unpackStored } from "../engine/stored.js";

interface IdentityData {
  bytes: Bytes;
  publicKey: { bytes: Bytes };
}

/** Ed25519 is the same in every login module. */
function run<Output>(verb: string, input: object): Promise<Output> {
  return call(here, { curve: "bls12-381", scheme: "elh", visitor: verb === "readServerKey" }, verb, input);
}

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
    return new ServerKey(await run("readServerKey", { key: unpackStored(form, "ServerKey").bytes }));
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
    return new ServerIdentity(await run("createIdentity", {}));
  }

  /**
   * Reads what `toBytes` or `toText` gave.
   *
   * @example
   * const identity = await ServerIdentity.from(await readFile("server.key"));
   * @throws `MALFORMED`, `UNSUPPORTED_VERSION`, `INVALID_ARGUMENT`
   */
  static async from(form: StoredForm): Promise<ServerIdentity> {
    return new ServerIdentity(await run("readIdentity", { identity: unpackStored(form, "ServerIdentity").bytes }));
  }
}
