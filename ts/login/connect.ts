/** The client: dials, logs in and returns the session. The same code runs in browsers and in Node. */

import { urlToDial } from "../channel/address.js";
import { Channel } from "../channel/channel.js";
import type { Connection } from "../channel/connection.js";
import { dialConnection } from "../channel/dial.js";
import { CHANNEL_LIMITS, CHANNEL_MINIMA, type ChannelLimits } from "../channel/limits.js";
import { importKeys, Session } from "../channel/session.js";
import type { Credential } from "../credentials/credential.js";
import { asAbkeError, invalidArgument } from "../engine/errors.js";
import { interruptible } from "../engine/interruptible.js";
import { limitsOption } from "../engine/limits-option.js";
import { booleanOption, checkFunction, checkOptions, refuseOptions } from "../engine/options.js";
import type { StoredForm } from "../engine/stored.js";
import type { Circuits } from "../policy/index.js";
import { PreparedLogin } from "./client-handshake.js";
import type { LoginRequest } from "./handshake.js";
import type { ServerKey } from "./identity.js";
import { socketLink } from "./link.js";
import { type HandshakeMessage, observed } from "./observer.js";

/**
 * What a login needs before it dials.
 *
 * @example
 * const login = await prepareLogin({ credentials: [credential], serverKey });
 */
export interface LoginOptions {
  /** The credentials to choose from. */
  credentials: readonly Credential[];
  /** Bristol Fashion circuits that the server's policy may call, by name. */
  circuits?: Circuits;
  /** Refuses any server that does not hold this key's identity. */
  serverKey?: ServerKey | StoredForm;
  /** Lets a server ask for a pseudonym, which `approve` then sees. Without it, such a login is declined. */
  pseudonyms?: boolean;
}

/**
 * What a login needs from the moment that it dials.
 *
 * @example
 * await login.connect(url, { approve: (request) => ask(request.summary), signal });
 */
export interface DialOptions extends Pick<LoginOptions, "pseudonyms"> {
  /**
   * Asks the holder whether the server may learn this. Anything but `true` declines.
   * `signal` fires if the login ends first, so that a dialog can close itself.
   */
  approve(request: LoginRequest, context: { signal: AbortSignal }): boolean | Promise<boolean>;
  /**
   * Gives up the login with `ABORTED`, whatever the signal's reason, so also for `AbortSignal.timeout`.
   * It works while `approve` is pending, and has no effect on the session.
   */
  signal?: AbortSignal;
  /** The most that the whole login may take, approval included, in milliseconds. Then comes `TIMEOUT`. Default: 180,000. */
  timeout?: number;
  /** Bounds on the session. Each has a default. */
  limits?: Partial<ChannelLimits>;
  /** Hears of each handshake message as it is sent or has arrived. */
  onHandshake?(message: HandshakeMessage): void;
}

/**
 * The options of `connect`.
 *
 * @example
 * await connect(url, { credentials, approve, serverKey, timeout: 60_000 });
 */
export interface ConnectOptions extends LoginOptions, DialOptions {}

const LOGIN_OPTIONS = ["credentials", "circuits", "serverKey", "pseudonyms"] as const;
const DIAL_OPTIONS = ["approve", "signal", "timeout", "limits", "onHandshake", "pseudonyms"] as const;

type Prepare = (onLoaded: () => void) => Promise<PreparedLogin>;

/** Dials as soon as `prepare` allows it, and gives both or frees both. */
async function prepareAndDial(url: URL, stop: AbortSignal, prepare: Prepare): Promise<[PreparedLogin, Connection]> {
  let dialling: Promise<Connection> | undefined;
  const login = await prepare(() => {
    dialling = dialConnection(url, stop);
    dialling.catch(() => {});
  }).catch((error: unknown) => {
    dialling?.then(
      (connection) => connection.close(asAbkeError(error, "INTERNAL", "The login failed")),
      () => {},
    );
    throw error;
  });
  try {
    return [login, await (dialling ?? dialConnection(url, stop))];
  } catch (error) {
    login.discard();
    throw error;
  }
}

async function logIn(url: URL, options: DialOptions, prepare: Prepare): Promise<Session> {
  const { approve, onHandshake } = options;
  checkFunction(approve, "approve, which asks the holder before a server learns anything,");
  if (onHandshake !== undefined) checkFunction(onHandshake, "onHandshake");
  const pseudonyms = booleanOption(options.pseudonyms, "pseudonyms");
  const limits = limitsOption(options.limits, CHANNEL_LIMITS, CHANNEL_MINIMA);

  return interruptible(options, "The login", async (stop) => {
    const [login, connection] = await prepareAndDial(url, stop, prepare);
    const askHolder = (request: LoginRequest): Promise<boolean> => {
      const prompt = new AbortController();
      const answer = connection.unlessEnded(approve(request, { signal: prompt.signal }));
      answer.catch((error: unknown) => prompt.abort(error));
      return answer;
    };
    try {
      const { version } = connection;
      const secrets = await login.run(observed(socketLink(connection), version, onHandshake), {
        version,
        audience: url.origin,
        pseudonyms,
        approve: askHolder,
      });
      const keys = await importKeys(secrets);
      return new Session(new Channel(connection, keys, limits), keys.exporter, secrets.pseudonym);
    } catch (thrown) {
      const error = asAbkeError(thrown, "INTERNAL", "The login failed");
      connection.close(error);
      throw error;
    }
  });
}

/**
 * Logs in to a server, which learns that the credentials meet its policy and nothing more. It never retries, because
 * each login tells the server one fact. It resolves once the proof is sent, so a server that then refuses it gives a
 * session that fails.
 *
 * @example
 * const session = await connect("wss://chat.example", {
 *   credentials: [credential],
 *   approve: (request) => ask(`${request.audience} will learn ${request.summary}`),
 * });
 * @throws After a decline, whose reason the server is not told: `DECLINED`, `NOT_SATISFIED`, `EXPIRED`, `REVOKED`,
 * `WRONG_AUTHORITY`, `POLICY_SYNTAX`, `POLICY_INVALID` or `LIMIT_EXCEEDED`. Otherwise `INVALID_ARGUMENT`, `CONNECTION`,
 * `BUSY`, `TIMEOUT`, `ABORTED`, `PEER_MISBEHAVED`, `UNSUPPORTED_VERSION`, `UNSUPPORTED_PLATFORM` or `INTERNAL`.
 */
export async function connect(url: string | URL, options: ConnectOptions): Promise<Session> {
  refuseOptions(arguments[2], "connect");
  const checked = checkOptions(options, "connect", [...new Set([...LOGIN_OPTIONS, ...DIAL_OPTIONS])]) as ConnectOptions;
  const { credentials, circuits, serverKey } = checked;
  const target = urlToDial(url, { pinned: serverKey !== undefined });
  return logIn(target, checked, (onLoaded) => PreparedLogin.prepare({ credentials, circuits, serverKey }, onLoaded));
}

/**
 * A login whose costly first step is done. It serves one attempt, and is never stored.
 *
 * @example
 * const login = await prepareLogin({ credentials });
 * const session = await login.connect(url, { approve });
 */
export interface ReadyLogin {
  /**
   * As `connect`, with the options that `prepareLogin` was given.
   *
   * @throws What `connect` throws, and `INVALID_ARGUMENT` on a second use.
   */
  connect(url: string | URL, options: DialOptions): Promise<Session>;
  /** Frees a login that will not be used. */
  discard(): void;
}

/**
 * Loads the WebAssembly and unlinks the credentials before the visitor asks to log in, so that the login is quicker.
 *
 * @example
 * const login = await prepareLogin({ credentials: [credential] });
 * button.onclick = async () => chat(await login.connect("wss://chat.example", { approve }));
 * @throws `INVALID_ARGUMENT`, `MALFORMED` for a bad server key, or `UNSUPPORTED_PLATFORM`.
 */
export async function prepareLogin(options: LoginOptions): Promise<ReadyLogin> {
  refuseOptions(arguments[1], "prepareLogin");
  const given = checkOptions(options, "prepareLogin", LOGIN_OPTIONS) as LoginOptions;
  const { credentials, circuits, serverKey } = given;
  const allowed = booleanOption(given.pseudonyms, "pseudonyms");
  let unused: PreparedLogin | undefined = await PreparedLogin.prepare({
    credentials,
    circuits,
    serverKey,
    ahead: true,
  });

  async function take(): Promise<PreparedLogin> {
    const login = unused;
    unused = undefined;
    if (login) return login;
    throw invalidArgument("A prepared login serves one attempt. Call prepareLogin again");
  }

  return {
    async connect(url, dialOptions) {
      refuseOptions(arguments[2], "A prepared login's connect");
      const checked = checkOptions(dialOptions, "A prepared login's connect", DIAL_OPTIONS) as DialOptions;
      const { pseudonyms = allowed } = checked;
      return logIn(urlToDial(url, { pinned: serverKey !== undefined }), { ...checked, pseudonyms }, take);
    },
    discard() {
      refuseOptions(arguments[0], "discard");
      unused?.discard();
      unused = undefined;
    },
  };
}
