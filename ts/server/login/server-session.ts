import type { IncomingMessage } from "node:http";
import type { Channel } from "../../channel/channel.js";
import { Session } from "../../channel/session.js";

/**
 * An issuer's key that a visitor's credential was signed with.
 *
 * @example
 * if (session.issuers.some(({ keyId }) => keyId === withdrawn.id)) await session.close();
 */
export interface IssuerUsed {
  name: string;
  /** The `id` of the `IssuerPublicKey`. */
  keyId: string;
}

/** All that a login tells the server. */
export interface Learned {
  policy: string;
  issuers: readonly IssuerUsed[];
  pseudonym: string | undefined;
  request: IncomingMessage;
}

/**
 * A visitor's session, and all that the server has learned about them.
 *
 * @example
 * async function onSession(session) {
 *   await session.send(`You have shown that ${session.policy}`);
 * }
 */
export class ServerSession extends Session implements Learned {
  /** The policy that the visitor meets, as it was offered: canonical, with `today` and `now` resolved. */
  readonly policy: string;
  /** The key that was used, for each issuer that the policy needed. */
  readonly issuers: readonly IssuerUsed[];
  /** The upgrade request. The login does not vouch for it: authorise only what comes through the session. */
  readonly request: IncomingMessage;

  /** Sessions come from `onSession`. */
  constructor(channel: Channel, exporter: CryptoKey, { policy, issuers, pseudonym, request }: Learned) {
    super(channel, exporter, pseudonym);
    this.policy = policy;
    this.issuers = issuers;
    this.request = request;
  }
}
