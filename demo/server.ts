/** The demo's one process, on one loopback port: the tour, an issuer, the wallet, two sites and the decryption proxy. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createProxy } from "abke/server";
import express, { Router } from "express";
import { mountBenchmarks } from "./benchmarks-host.js";
import { openClub } from "./server/club.js";
import { answerError } from "./server/errors.js";
import { openForum } from "./server/forum.js";
import { byHost } from "./server/hosts.js";
import { createIssuers } from "./server/issuers.js";
import { Site } from "./server/site.js";
import { townHallRoutes } from "./server/town-hall.js";
import { originOf } from "./shared/places.js";

export interface Demo {
  url: string;
  close(): Promise<void>;
}

export interface DemoOptions {
  port: number;
  /** The pages whose WebAssembly is still being compiled, such as "encryption". It is read at each request. */
  unbuilt?: ReadonlySet<string>;
}

export async function startDemo({ port: wanted, unbuilt = new Set() }: DemoOptions): Promise<Demo> {
  const http = createServer({ requestTimeout: 30_000 });
  await once(http.listen(wanted, "127.0.0.1"), "listening");
  const { port } = http.address() as AddressInfo;
  const home = new URL(`http://127.0.0.1:${port}`);
  const app = express().disable("x-powered-by");
  const ready = mount();
  // A tab from the last run may ask before the keys are made, and then waits for them.
  http.on("request", (request, response) => ready.then(() => app(request, response)));

  async function mount(): Promise<{ close(): unknown }[]> {
    const issuers = await createIssuers();
    const siteAt = (name: "forum" | "club"): Site =>
      new Site({ name, origin: originOf(name, port), http, published: issuers });
    const [forum, club] = [siteAt("forum"), siteAt("club")];
    await Promise.all([openForum(forum), openClub(club)]);
    const proxy = await createProxy({ path: "/proxy", workers: 1 });
    const benchmarks = mountBenchmarks(http);

    const homeRoutes = Router()
      .all(/^\/proxy\//, proxy.handler)
      .use(benchmarks.routes);
    const apis = { "town-hall": townHallRoutes(issuers), forum: forum.routes, club: club.routes };
    app.use(byHost({ home, unbuilt, homeRoutes, apis }));
    app.use((_request, response) => response.status(404).json({ message: "There is nothing here" }));
    app.use(answerError);
    return [issuers, forum, club, benchmarks, { close: () => proxy.close({ timeout: 1000 }) }];
  }

  const parts = await ready;
  return {
    url: home.origin,
    async close() {
      await Promise.all(parts.map((part) => part.close()));
      const closed = once(http.close(), "close");
      http.closeAllConnections();
      await closed;
    },
  };
}
