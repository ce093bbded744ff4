/** The route that swaps a ticket for a cookie. Express and Fastify agree on all that it calls, as do their sessions. */

import type { IncomingHttpHeaders } from "node:http";
import { promisify } from "node:util";
import { AbkeError, type ErrorCode, invalidArgument } from "../../engine/errors.js";

/**
 * What a ticket is read from: a request of Node's, Express's or Fastify's.
 *
 * @example
 * const pseudonymOf = async (request: TicketRequest) => (await tickets.redeem(request)).pseudonym;
 */
export interface TicketRequest {
  method?: string;
  headers: IncomingHttpHeaders;
}

/** Express's response, or Fastify's reply. */
interface Reply {
  status(code: number): Reply;
  header(name: string, value: string): Reply;
  send(body?: unknown): unknown;
}

/** The session of express-session or @fastify/session. */
interface CookieSession {
  login?: unknown;
  regenerate(done: (error?: unknown) => void): void;
  save(done: (error?: unknown) => void): void;
}

export type Handler = (request: TicketRequest, reply: Reply) => Promise<void>;

/** What a visitor can cause. Anything else goes to the application's error handler. */
const REFUSALS: readonly ErrorCode[] = ["MALFORMED", "PEER_MISBEHAVED", "EXPIRED"];

function cookieSession(request: TicketRequest): CookieSession {
  const { session } = request as { session?: Partial<CookieSession> };
  if (session?.regenerate && session.save) return session as CookieSession;
  throw invalidArgument(
    "tickets.handler needs express-session or @fastify/session before it, with a cookie path that covers this route. " +
      "For any other kind of session, call tickets.redeem",
  );
}

function call(session: CookieSession, method: "regenerate" | "save"): Promise<void> {
  return promisify(session[method]).call(session);
}

export function handlerFor(redeem: (request: TicketRequest) => Promise<unknown>): Handler {
  return async (request, reply) => {
    const before = cookieSession(request);
    reply.header("Cache-Control", "no-store");
    let login: unknown;
    try {
      login = await redeem(request);
    } catch (error) {
      if (!(error instanceof AbkeError && REFUSALS.includes(error.code))) throw error;
      await reply.status(403).send({ code: error.code, message: error.message });
      return;
    }
    // A new id, since someone else may have planted the old one in this browser.
    await call(before, "regenerate");
    const session = cookieSession(request);
    session.login = login;
    await call(session, "save");
    await reply.status(204).send();
  };
}
