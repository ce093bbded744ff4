/** Tickets carry a login from its socket to an HTTP request, which can set a cookie. */

import { createHash, randomBytes } from "node:crypto";
import { isTicket, TICKET_HEADER } from "../../channel/ticket.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { checkOptions, integerOption, refuseOptions } from "../../engine/options.js";
import { type IssuerUsed, ServerSession } from "../login/server-session.js";
import { pageOrigin } from "../origins.js";
import { type Handler, handlerFor, type TicketRequest } from "./handler.js";
import { storeOption, type TicketStore } from "./store.js";

const MAX_LIFETIME_MS = 60_000;

/**
 * All that a login showed, as plain data.
 *
 * @example
 * declare module "express-session" {
 *   interface SessionData {
 *     login: TicketLogin;
 *   }
 * }
 */
export interface TicketLogin {
  /** The visitor's pseudonym, if the server asked for one. */
  pseudonym?: string;
  /** The policy that the visitor met, with `today` and `now` resolved. */
  policy: string;
  /** The key that was used, for each issuer that the login needed. */
  issuers: IssuerUsed[];
  /** The path and query that the visitor dialled, from which your functions chose the policy and the topic. */
  url: string;
  /** When the ticket was made, in milliseconds since 1970. */
  time: number;
}

/**
 * The options of `createTickets`.
 *
 * @example
 * createTickets({ origin: "https://shop.example", lifetime: 20_000, store });
 */
export interface TicketOptions {
  /** The origin of your pages, such as `"https://shop.example"`. No other page gets a ticket or redeems one. */
  origin: string;
  /** How long a ticket works, in milliseconds. The default and the most: 60,000. */
  lifetime?: number;
  /** Needed when the login and the HTTP request may reach different processes. Default: this process's memory. */
  store?: TicketStore;
}

/**
 * One site's tickets. Each member works apart from the object.
 *
 * @example
 * await createServer({ ...options, onSession: tickets.issue });
 * app.post("/session", tickets.handler);
 */
export interface Tickets {
  /**
   * Sends the visitor a ticket, and closes the session.
   *
   * @throws `INVALID_ARGUMENT` if the login came from a page of another origin; `CONNECTION` if the store threw.
   */
  issue(this: void, session: ServerSession): Promise<void>;

  /**
   * Spends the ticket in a POST's `Abke-Ticket` header, and gives its login.
   *
   * @throws `MALFORMED` with no ticket; `PEER_MISBEHAVED` from a page of another origin; `EXPIRED` for a ticket that
   * is spent, too old or not this site's; `CONNECTION` if the store threw.
   */
  redeem(this: void, request: TicketRequest): Promise<TicketLogin>;

  /**
   * A route for Express with express-session, or Fastify with @fastify/session. It spends the ticket, starts a new
   * session with the login as `request.session.login`, and answers 204. A bad ticket gets 403, and changes no session.
   */
  handler: Handler;
}

function originOption(value: unknown): string {
  const origin = pageOrigin(value);
  if (origin && !/^wss?:/.test(origin)) return origin;
  throw invalidArgument('origin must be the origin of your pages, such as "https://shop.example"');
}

async function fromStore<Result>(step: () => Result): Promise<Awaited<Result>> {
  try {
    return await step();
  } catch (cause) {
    throw new AbkeError("CONNECTION", "The store of tickets failed. Its error is this one's cause", { cause });
  }
}

/**
 * Turns logins into HTTP sessions. A ticket works once, for at most a minute, and only from this site's pages.
 *
 * @example
 * const tickets = createTickets({ origin: "https://shop.example" });
 * await createServer({ ...options, server: http, path: "/login", onSession: tickets.issue });
 * app.post("/session", tickets.handler);
 * app.get("/me", (request, response) => response.json(request.session.login?.pseudonym));
 * @throws `INVALID_ARGUMENT` for a bad option.
 */
export function createTickets(options: TicketOptions): Tickets {
  refuseOptions(arguments[1], "createTickets");
  const checked = checkOptions(options, "createTickets", ["origin", "lifetime", "store"]);
  const { lifetime = MAX_LIFETIME_MS } = checked;
  const origin = originOption(checked.origin);
  const store = storeOption(checked.store);
  integerOption(lifetime, "lifetime", 1, MAX_LIFETIME_MS);

  /** Only browsers send an `Origin`, and only they can be made to act by another site. */
  const isForeign = ({ headers }: TicketRequest): boolean => (headers.origin ?? origin) !== origin;

  /**
   * A hash, so that neither the store's content nor a look-up's time gives a ticket away. The origin keeps apart sites
   * that share a store, and the sender keeps a program's ticket out of a browser.
   */
  function idOf(ticket: string, { headers }: TicketRequest): string {
    const sender = headers.origin === undefined ? "program" : "page";
    return createHash("sha256").update(`abke ticket ${sender} ${ticket} ${origin}`).digest("hex");
  }

  async function issue(session: ServerSession): Promise<void> {
    refuseOptions(arguments[1], "tickets.issue");
    if (!(session instanceof ServerSession)) throw invalidArgument("tickets.issue takes the session of onSession");
    const { pseudonym, policy, issuers, request } = session;
    if (isForeign(request)) {
      throw invalidArgument(`A login came from a page that is not at ${origin}, so it gets no ticket. Check origin`);
    }
    const ticket = randomBytes(32).toString("base64url");
    const login: TicketLogin = { pseudonym, policy, issuers: [...issuers], url: request.url ?? "", time: Date.now() };
    await fromStore(() => store.set(idOf(ticket, request), JSON.stringify(login), lifetime));
    await session.send(ticket);
    await session.close();
  }

  async function redeem(request: TicketRequest): Promise<TicketLogin> {
    refuseOptions(arguments[1], "tickets.redeem");
    if (!request?.headers) throw invalidArgument("tickets.redeem takes the HTTP request");
    const ticket = request.headers[TICKET_HEADER];
    if (request.method !== "POST" || !isTicket(ticket)) {
      throw new AbkeError("MALFORMED", "A ticket must come in the Abke-Ticket header of a POST");
    }
    if (isForeign(request)) throw new AbkeError("PEER_MISBEHAVED", `A ticket works only from a page at ${origin}`);
    const stored = await fromStore(() => store.take(idOf(ticket, request)));
    const login: TicketLogin | undefined = stored ? JSON.parse(stored) : undefined;
    // A store need not forget on time.
    if (login && Date.now() - login.time <= lifetime) return login;
    throw new AbkeError("EXPIRED", "This ticket is spent, too old or not from this site. Log in again");
  }

  return { issue, redeem, handler: handlerFor(redeem) };
}
