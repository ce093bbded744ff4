/** What the forum and the club have in common: login servers on their own host, and accounts behind a cookie. */

import { randomBytes } from "node:crypto";
import type { Server } from "node:http";
import { createServer, createTickets, type LoginServer, type ServerOptions, type TicketLogin } from "abke/server";
import { type Request, Router } from "express";
import session from "express-session";
import type { Account } from "../shared/account.js";
import type { Published } from "./issuers.js";

declare module "express-session" {
  interface SessionData {
    login: TicketLogin;
  }
}

const LIMITS = { connections: 200, messageBytes: 16 * 1024, unsentBytes: 1024 * 1024, drainTimeout: 1000 };
const COOKIE_LIFETIME_MS = 3_600_000;

type Door = Pick<ServerOptions, "policy" | "onSession"> & Partial<ServerOptions>;

export interface SiteOptions {
  name: string;
  origin: string;
  http: Server;
  published: Published;
}

export class Site {
  /** Served under /api. */
  readonly routes = Router();
  readonly accounts = new Map<string, Account>();
  readonly published: Published;
  readonly #options: SiteOptions;
  readonly #servers: LoginServer[] = [];

  constructor(options: SiteOptions) {
    this.#options = options;
    this.published = options.published;
  }

  /** Each question has a login server of its own, so that no answer to one can pass for an answer to another. */
  async ask(path: string, door: Door): Promise<void> {
    const { name, origin, http, published } = this.#options;
    const server = await createServer({
      server: http,
      path: `/login/${name}/${path}`,
      audience: origin,
      issuers: { gov: [published.publicKeys.gov] },
      revocations: [published.list],
      limits: LIMITS,
      // With no workers, all of them share one instance of the WebAssembly.
      workers: 0,
      ...door,
    });
    published.subscribe((list) => server.setRevocations([list]));
    this.#servers.push(server);
  }

  /** Any valid ID card opens one account. */
  async openAccounts(): Promise<void> {
    const tickets = createTickets({ origin: this.#options.origin });
    // The path keeps the cookie off the logins, where it would tie a vote or a visit to the account.
    const cookie = { path: "/api", sameSite: "strict", maxAge: COOKIE_LIFETIME_MS } as const;
    this.routes
      .use(session({ secret: randomBytes(32).toString("hex"), resave: false, saveUninitialized: false, cookie }))
      .post("/session", tickets.handler)
      .post("/sign-out", (request, response) => request.session.destroy(() => response.json({})));

    await this.ask("account", {
      policy: "true",
      pseudonym: true,
      onSession: (login) => {
        const pseudonym = login.pseudonym as string;
        const account = this.accounts.get(pseudonym) ?? { pseudonym, signIns: 0, banned: false };
        account.signIns++;
        this.accounts.set(pseudonym, account);
        return tickets.issue(login);
      },
    });
  }

  accountOf(request: Request): Account | undefined {
    return this.accounts.get(request.session.login?.pseudonym ?? "");
  }

  async close(): Promise<void> {
    await Promise.all(this.#servers.map((server) => server.close()));
  }
}
