/** Sorts requests by host, so that one port serves the tour, the issuer, the wallet and both sites. */

import { fileURLToPath } from "node:url";
import { walletHandler } from "abke/server";
import express, { type RequestHandler, Router } from "express";
import { HOSTS, originOf, type Place } from "../shared/places.js";
import { Refusal } from "./errors.js";

const PUBLIC = fileURLToPath(new URL("public", import.meta.url));

const POLICY = "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const COMMON_HEADERS = { "X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache" };

const HOME_HEADERS = {
  ...COMMON_HEADERS,
  "Content-Security-Policy": `default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; ${POLICY}`,
  // Isolation gives the pages a finer clock.
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** A page that uses the wallet needs no WebAssembly, and must stay in touch with the window that it opens. */
const PARTY_HEADERS = {
  ...COMMON_HEADERS,
  "Content-Security-Policy": `default-src 'self'; ${POLICY}`,
  "Cross-Origin-Opener-Policy": "same-origin-allow-popups",
};

export interface Hosts {
  home: URL;
  /** The pages whose WebAssembly is still being compiled, such as "encryption". It is read at each request. */
  unbuilt: ReadonlySet<string>;
  homeRoutes: Router;
  /** What each party serves under /api. */
  apis: Record<Exclude<Place, "wallet">, Router>;
}

const pageOf = (path: string): string => path.split(/[/.]/)[1] ?? "";

/** A link such as /forum leads there from every host, so that no page has to know the port. */
function signposts({ home }: Hosts): Router {
  const routes = Router().get("/tour", (_request, response) => response.redirect(home.href));
  for (const place of Object.keys(HOSTS) as Place[]) {
    routes.get([`/${place}`, `/${place}.html`], (_request, response) =>
      response.redirect(originOf(place, home.port || 80)),
    );
  }
  return routes;
}

function homeHost(hosts: Hosts): Router {
  return Router()
    .use((request, response, next) => {
      response.set(HOME_HEADERS);
      if (!hosts.unbuilt.has(pageOf(request.path))) return next();
      // The browser asks again by itself, and so gets the page as soon as it is built.
      response.status(503).set({ Refresh: "2", "Retry-After": "2" });
      response.sendFile("waiting.html", { root: PUBLIC, etag: false, lastModified: false });
    })
    .use(signposts(hosts), hosts.homeRoutes, express.static(PUBLIC, { extensions: ["html"], redirect: false }));
}

function partyHost(place: keyof Hosts["apis"], hosts: Hosts): Router {
  const { home, unbuilt, apis } = hosts;
  const origin = originOf(place, home.port || 80);
  return Router()
    .use((request, response, next) => {
      response.set(PARTY_HEADERS);
      if (unbuilt.has(place)) return response.redirect(`${home.origin}/${place}`);
      if ((request.get("origin") ?? origin) === origin) return next();
      throw new Refusal(403, "Only this site’s own pages may call it.");
    })
    .get("/", (_request, response) => response.sendFile(`${place}.html`, { root: PUBLIC }))
    .use("/api", apis[place])
    .use(signposts(hosts))
    .get(/\.(js|css|svg)$/, express.static(PUBLIC));
}

export function byHost(hosts: Hosts): RequestHandler {
  const home = homeHost(hosts);
  const handlers = new Map<string, RequestHandler>([[HOSTS.wallet, walletHandler()]]);
  for (const place of Object.keys(hosts.apis) as (keyof Hosts["apis"])[])
    handlers.set(HOSTS[place], partyHost(place, hosts));
  return (request, response, next) => (handlers.get(request.hostname) ?? home)(request, response, next);
}
