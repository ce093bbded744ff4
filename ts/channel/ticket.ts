/** The page's side of a ticket: it comes through the session, and goes back over HTTP. */

import { abortError, onAbort, signalOption, unlessAborted } from "../engine/abort.js";
import { AbkeError, type ErrorCode, invalidArgument } from "../engine/errors.js";
import { checkOptions, integerOption, refuseOptions } from "../engine/options.js";
import { Session } from "./session.js";

/** No form or link can set a header, and a script on another origin can only with the server's leave. */
export const TICKET_HEADER = "abke-ticket";

/** 32 bytes in base64url. */
export function isTicket(value: unknown): value is string {
  return typeof value === "string" && /^[\w-]{43}$/.test(value);
}

/**
 * The options of `redeemTicket`.
 *
 * @example
 * await redeemTicket(session, "/session", { headers: { "x-csrf-token": token }, timeout: 10_000 });
 */
export interface RedeemOptions {
  /** More headers for the request. */
  headers?: Record<string, string>;
  /** The most that the ticket and the server's answer may take, in milliseconds. Default: 30,000. */
  timeout?: number;
  /** Gives up with `ABORTED`. */
  signal?: AbortSignal;
}

function requestTo(url: string | URL, headers: RedeemOptions["headers"]): Request {
  try {
    // A redirect would carry the ticket to wherever it pointed. Cloudflare Workers have no `redirect: "error"`.
    return new Request(url, { method: "POST", headers, credentials: "include", redirect: "manual" });
  } catch {
    throw invalidArgument('redeemTicket needs an address, such as "/session", and headers that are names and strings');
  }
}

async function exchange(session: Session, request: Request, signal: AbortSignal): Promise<Response> {
  const ticket = await session.receive();
  if (!isTicket(ticket)) {
    throw new AbkeError("PEER_MISBEHAVED", "The server sent no ticket. Its onSession must call tickets.issue first");
  }
  request.headers.set(TICKET_HEADER, ticket);
  const response = await fetch(request, { signal }).catch((cause: unknown) => {
    throw new AbkeError("CONNECTION", "The server could not be reached with the ticket. Log in again", { cause });
  });
  if (response.ok) return response;
  const code: ErrorCode = response.status === 403 ? "DECLINED" : "CONNECTION";
  // A browser shows a redirect as status 0.
  const answer = response.status ? `HTTP ${response.status}` : "a redirect";
  throw new AbkeError(code, `The server answered the ticket with ${answer}`, { cause: response });
}

/**
 * Takes the ticket that the server's `tickets.issue` sent, and posts it to `url`, whose answer sets the cookie.
 * It closes the session, and resolves to that answer.
 *
 * @example
 * await redeemTicket(await connect("/login", { wallet, pseudonyms: true }), "/session");
 * @throws `DECLINED` for HTTP 403 and `CONNECTION` for any other failure, with any `Response` as the `cause`;
 * `PEER_MISBEHAVED` if no ticket came; `TIMEOUT`, `ABORTED`, `INVALID_ARGUMENT`, or the error that ended the session.
 */
export async function redeemTicket(session: Session, url: string | URL, options?: RedeemOptions): Promise<Response> {
  refuseOptions(arguments[3], "redeemTicket");
  const { headers, timeout = 30_000, signal } = checkOptions(options, "redeemTicket", ["headers", "timeout", "signal"]);
  if (!(session instanceof Session)) throw invalidArgument("redeemTicket takes the session that connect resolves to");
  if (typeof url !== "string" && !(url instanceof URL))
    throw invalidArgument("redeemTicket needs an address to post to");
  integerOption(timeout, "timeout", 1);
  signalOption(signal);
  const request = requestTo(url, headers);

  const stop = new AbortController();
  const timer = setTimeout(() => {
    stop.abort(new AbkeError("TIMEOUT", `The server did not take the ticket within ${timeout} ms`));
  }, timeout);
  const forget = signal && onAbort(signal, () => stop.abort(abortError(signal)));
  try {
    return await unlessAborted(exchange(session, request, stop.signal), stop.signal);
  } finally {
    clearTimeout(timer);
    forget?.();
    session.close();
  }
}
