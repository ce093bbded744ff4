import { VERSIONS } from "../../channel/socket.js";
import { listsOption, type RevocationList } from "../../credentials/revocation-list.js";
import { type ErrorCode, invalidArgument } from "../../engine/errors.js";
import { limitsOption } from "../../engine/limits-option.js";
import { checkFunction, checkOptions, refuseOptions } from "../../engine/options.js";
import type { PseudonymRequest } from "../../login/handshake.js";
import { workersOption } from "../worker-pool.js";
import { Admission } from "./admission.js";
import { Audiences } from "./audience.js";
import { Endpoint } from "./endpoint.js";
import { issuersOption, type Trust, type TrustedIssuers, warnOnce } from "./issuers.js";
import { Logins } from "./logins.js";
import { newCounters, type ServerMetrics } from "./metrics.js";
import { type ErrorContext, OPTION_NAMES, SERVER_LIMITS, SERVER_MINIMA, type ServerOptions } from "./options.js";
import { type PseudonymChoice, pseudonymRequest } from "./pseudonyms.js";
import { Revocations, refuseMixUp } from "./revocations.js";
import { UnreadOffers } from "./unread-offers.js";
import type { Host } from "./visit.js";

/**
 * A running login server.
 *
 * @example
 * const server = await createServer({ issuers, policy, port: 0, onSession });
 * console.log(server.url);
 */
export interface LoginServer {
  /**
   * The address that it listens on, with its path. On a Unix socket, the first audience stands for the address.
   *
   * @throws `INVALID_ARGUMENT` while a joined server is not yet listening, unless there is an audience.
   */
  readonly url: string;

  /**
   * Replaces the issuers' keys. Logins under way finish with the old ones, and sessions stay open.
   *
   * @example
   * await server.setIssuers({ gov: [oldKey, newKey] });
   * @throws `INVALID_ARGUMENT` for a bad key or one under another's name, or `POLICY_INVALID` if the policy does not
   * fit. The old keys then stay.
   */
  setIssuers(issuers: TrustedIssuers): Promise<void>;

  /**
   * Replaces the revocation lists of the keys that these are for. A list whose key has not come waits for
   * `setIssuers`. Logins under way finish with the old lists, and sessions stay open.
   *
   * @example
   * await server.setRevocations([await RevocationList.from(text)]);
   * @throws `INTEGRITY` for a forged list, `EXPIRED` for a lapsed one, or `INVALID_ARGUMENT` for one that is older than
   * the list in use or dated ahead. All the old lists then stay.
   */
  setRevocations(lists: readonly RevocationList[]): Promise<void>;

  /**
   * A copy of the counters and timings.
   *
   * @example
   * const { logins, failures, active } = server.metrics();
   */
  metrics(): ServerMetrics;

  /**
   * Takes no more connections, lets those under way finish within `limits.drainTimeout`, and stops the workers.
   * A joined server stays open. It resolves however the connections end.
   *
   * @example
   * process.once("SIGTERM", () => server.close());
   */
  close(): Promise<void>;
}

function printIfUnusual(error: Error, { routine }: ErrorContext): void {
  if (!routine) console.error("abke: a connection failed.", error);
}

function checkCallbacks(options: ServerOptions): void {
  const { policy, onSession, admit, onError } = checkOptions(options, "createServer", OPTION_NAMES);
  if (typeof policy !== "string" && typeof policy !== "function") {
    throw invalidArgument("policy must be a string, or a function from the request to a string");
  }
  checkFunction(onSession, "onSession");
  if (admit !== undefined) checkFunction(admit, "admit");
  if (onError !== undefined) checkFunction(onError, "onError");
}

/**
 * Starts a server that lets in whoever meets a policy, and learns nothing else about them.
 *
 * @example
 * const server = await createServer({
 *   issuers: { gov: [issuer.publicKey] },
 *   policy: "born <= today - 18 years",
 *   port: 8080,
 *   async onSession(session) {
 *     for await (const message of session) await session.send(message);
 *   },
 * });
 * @throws `INVALID_ARGUMENT` for a bad option or circuit; `POLICY_SYNTAX`, `POLICY_INVALID` or `LIMIT_EXCEEDED` for a
 * bad policy string; `CONNECTION` if the port cannot be opened; `WRONG_AUTHORITY` for another key's revocation list, and
 * what `setRevocations` throws.
 */
export async function createServer(options: ServerOptions): Promise<LoginServer> {
  refuseOptions(arguments[1], "createServer");
  checkCallbacks(options);
  const { policy, pseudonym = false, onSession, admit, onError = printIfUnusual, identity, circuits } = options;
  const firstLists = options.revocations === undefined ? [] : listsOption(options.revocations);
  const limits = limitsOption(options.limits, SERVER_LIMITS, SERVER_MINIMA);
  const audiences = new Audiences(options.audience, options.origins);
  const endpoint = new Endpoint(options, limits);
  if (endpoint.exposed) audiences.checkGiven();
  const counters = newCounters();
  const logins = new Logins(workersOption(options.workers), limits, counters);
  const warn = warnOnce();
  const revocations = new Revocations();
  let trust: Trust;
  let changing: Promise<unknown> = Promise.resolve();
  let closing: Promise<void> | undefined;

  function report(error: Error, code: ErrorCode, context: ErrorContext): void {
    counters.failures[code] = (counters.failures[code] ?? 0) + 1;
    tellOperator(error, context);
  }

  async function tellOperator(error: Error, context: ErrorContext): Promise<void> {
    try {
      await onError(error, context);
    } catch (thrown) {
      console.error("abke: onError threw an exception.", thrown);
    }
  }

  /** Changes take effect in the order of the calls, however long each check takes. */
  function inTurn(change: () => Promise<void>): Promise<void> {
    const changed = changing.then(change);
    changing = changed.catch(() => {});
    return changed;
  }

  /** Until the server listens, any address will do to check the option. */
  function askFor(choice: PseudonymChoice, { issuers }: Trust): PseudonymRequest | undefined {
    return pseudonymRequest(choice, issuers, audiences, endpoint.loopback?.origin ?? "ws://localhost");
  }

  async function setIssuers(issuers: TrustedIssuers): Promise<void> {
    refuseOptions(arguments[1], "setIssuers");
    const next = issuersOption(issuers, warn);
    const terms = {
      ...next,
      version: VERSIONS[0],
      audiences: audiences.given,
      pages: audiences.pages,
      identity,
      circuits,
      policy: typeof policy === "string" ? policy : undefined,
      pseudonym: typeof pseudonym === "function" ? undefined : askFor(pseudonym, next),
    };
    return inTurn(async () => {
      await logins.check(terms);
      await revocations.adopt(next.issuers);
      trust = next;
    });
  }

  async function setRevocations(lists: readonly RevocationList[]): Promise<void> {
    refuseOptions(arguments[1], "setRevocations");
    const given = listsOption(lists);
    return inTurn(() => revocations.merge(given, trust.issuers));
  }

  const host: Host = {
    admit,
    policy,
    pseudonym,
    onSession,
    limits,
    logins,
    unreadOffers: new UnreadOffers(limits.offerBytes),
    report,
    terms(text, choice, version, request) {
      for (const reminder of revocations.reminders(trust.issuers)) tellOperator(reminder, { request, routine: false });
      return {
        ...trust,
        version,
        policy: text,
        audiences: audiences.at(endpoint.loopback),
        pages: audiences.pages,
        identity,
        circuits,
        pseudonym: askFor(choice, trust),
        lists: revocations.current(trust.issuers),
      };
    },
    loggedIn: () => counters.logins++,
  };
  const admission = new Admission(host, audiences);

  async function close(): Promise<void> {
    refuseOptions(arguments[0], "close");
    closing ??= Promise.all([endpoint.close(), admission.drain()]).then(() => logins.close());
    return closing;
  }

  try {
    await setIssuers(options.issuers);
    await inTurn(() => {
      refuseMixUp(firstLists, trust.issuers);
      return revocations.merge(firstLists, trust.issuers);
    });
    await endpoint.open((request, socket, head) => {
      counters.requests++;
      admission.upgrade(request, socket, head);
    });
  } catch (error) {
    await close();
    throw error;
  }

  return {
    get url() {
      const url = endpoint.url ?? (audiences.given[0] && audiences.given[0] + (options.path ?? ""));
      if (url) return url;
      throw invalidArgument("The joined server is not listening yet. Read url once it is");
    },
    setIssuers,
    setRevocations,
    metrics() {
      refuseOptions(arguments[0], "metrics");
      const { workerDeaths, ...load } = logins.load;
      return { ...structuredClone(counters), workerDeaths, active: { ...admission.load, ...load } };
    },
    close,
  };
}
