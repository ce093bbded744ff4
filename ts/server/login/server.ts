import { VERSIONS } from "../../channel/socket.js";
import { type ErrorCode, invalidArgument } from "../../engine/errors.js";
import { limitsOption } from "../../engine/limits-option.js";
import { checkFunction, checkOptions, refuseOptions } from "../../engine/options.js";
import { workersOption } from "../worker-pool.js";
import { Admission } from "./admission.js";
import { Audiences } from "./audience.js";
import { Endpoint } from "./endpoint.js";
import { issuersOption, type Trust, type TrustedIssuers, warnOnce } from "./issuers.js";
import { Logins } from "./logins.js";
import { newCounters, type ServerMetrics } from "./metrics.js";
import { type ErrorContext, OPTION_NAMES, SERVER_LIMITS, SERVER_MINIMA, type ServerOptions } from "./options.js";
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
 * bad policy string; `CONNECTION` if the port cannot be opened.
 */
export async function createServer(options: ServerOptions): Promise<LoginServer> {
  refuseOptions(arguments[1], "createServer");
  checkCallbacks(options);
  const { policy, onSession, admit, onError = printIfUnusual, identity, circuits } = options;
  const limits = limitsOption(options.limits, SERVER_LIMITS, SERVER_MINIMA);
  const audiences = new Audiences(options.audience, options.origins);
  const endpoint = new Endpoint(options, limits);
  if (endpoint.exposed) audiences.checkGiven();
  const counters = newCounters();
  const logins = new Logins(workersOption(options.workers), limits, counters);
  const warn = warnOnce();
  let trust: Trust;
  let changingIssuers: Promise<unknown> = Promise.resolve();
  let closing: Promise<void> | undefined;

  async function report(error: Error, code: ErrorCode, context: ErrorContext): Promise<void> {
    counters.failures[code] = (counters.failures[code] ?? 0) + 1;
    try {
      await onError(error, context);
    } catch (thrown) {
      console.error("abke: onError threw an exception.", thrown);
    }
  }

  /** Changes take effect in the order of the calls, however long each check takes. */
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
    };
    const change = changingIssuers.then(async () => {
      await logins.check({ ...terms, policy: typeof policy === "string" ? policy : undefined });
      trust = next;
    });
    changingIssuers = change.catch(() => {});
    return change;
  }

  const host: Host = {
    admit,
    policy,
    onSession,
    limits,
    logins,
    report,
    terms: (text, version) => ({
      ...trust,
      version,
      policy: text,
      audiences: audiences.at(endpoint.loopback),
      pages: audiences.pages,
      identity,
      circuits,
    }),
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
    metrics() {
      refuseOptions(arguments[0], "metrics");
      const { workerDeaths, ...load } = logins.load;
      return { ...structuredClone(counters), workerDeaths, active: { ...admission.load, ...load } };
    },
    close,
  };
}
