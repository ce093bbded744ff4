// An issuer, a wallet and some sites, each on its own host under `localhost`, and a visitor who moves among them.

import { once } from "node:events";
import { join } from "node:path";
import { Issuer, MemoryLedger } from "abke";
import { createServer, walletHandler } from "abke/server";
import express from "express";
import { root } from "../support/programs.js";

export const SCHEMA = { born: "date", country: { type: "enum", values: ["DE", "FR", "US"] } };
export const ADULT = { born: "1990-04-01", country: "DE" };
export const GROWN_UP = "born <= today - 18 years and country in (DE, FR)";

export function createIssuer(options) {
  return Issuer.create({ name: "gov", schema: SCHEMA, pseudonyms: true, ledger: new MemoryLedger(), ...options });
}

/** Runs in a site's page. It keeps all that the page hears from a wallet, and the windows that it opens. */
function siteScript() {
  Object.assign(window, { heard: [], opened: [] });
  const [Channel, open] = [MessageChannel, window.open];
  window.MessageChannel = function RecordingChannel() {
    const channel = new Channel();
    channel.port1.addEventListener("message", ({ data }) => heard.push({ ...structuredClone(data), at: Date.now() }));
    return channel;
  };
  window.open = (...args) => opened[opened.push(open(...args)) - 1];
  window.settled = (promise) => promise.catch(({ code, message, cause }) => ({ code, message, cause: cause?.message }));
}

export async function startWorld() {
  const app = express();
  const wallet = walletHandler();
  const walletRequests = [];
  app.use((request, response, next) => {
    if (request.hostname !== "wallet.localhost") return next();
    walletRequests.push(request.url);
    wallet(request, response);
  });
  app.use("/abke", express.static(join(root, "dist")));
  app.get("/", (_request, response) => response.send('<!doctype html><link rel="icon" href="data:,">'));
  const http = app.listen(0, "127.0.0.1");
  await once(http, "listening");
  const origin = (name) => `http://${name}.localhost:${http.address().port}`;
  const servers = [];

  return {
    app,
    http,
    origin,
    wallet: origin("wallet"),
    walletRequests,
    /** A login server for the site of that name. It greets each session with its pseudonym. */
    async serve(name, issuer, options) {
      const path = `/login-${servers.length}`;
      const [sessions, errors] = [[], []];
      const server = createServer({
        issuers: [issuer].flat().map(({ publicKey }) => publicKey),
        policy: GROWN_UP,
        server: http,
        path,
        audience: origin(name),
        workers: 0,
        limits: { garblings: 0, drainTimeout: 1 },
        onError: (error) => errors.push(error),
        onSession: (session) => sessions.push(session) && session.send(`hello ${session.pseudonym}`),
        ...options,
      });
      servers.push(server);
      return { server: await server, url: origin(name) + path, sessions, errors };
    },
    async close() {
      await Promise.allSettled(servers.map(async (server) => (await server).close()));
      http.close();
      http.closeAllConnections();
    },
  };
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const textOf = (page) => page.locator("main").innerText();

/** Presses a button that may close its window before the click returns. */
export async function press(popUp, name) {
  await button(popUp, name)
    .click()
    .catch((error) => popUp.isClosed() || Promise.reject(error));
}

/** Waits for the screen that ends a failure, closes it, and gives its text. */
export async function closeAfter(popUp, heading) {
  await popUp.getByRole("heading", { name: heading }).waitFor();
  const text = await textOf(popUp);
  await Promise.all([popUp.waitForEvent("close"), press(popUp, "Close")]);
  return text;
}

/** One person's browser profile. */
export async function newVisitor(browser, world, contextOptions) {
  const context = await browser.newContext({ serviceWorkers: "block", ...contextOptions });
  context.setDefaultTimeout(60_000);
  const sites = new Map();
  let issuances = 0;

  async function site(name) {
    if (!sites.has(name)) {
      const page = await context.newPage();
      await page.goto(world.origin(name));
      await page.evaluate(siteScript);
      await page.evaluate(`import("/abke/wallet/index.js").then((module) => void (window.abke = module))`);
      sites.set(name, page);
    }
    return sites.get(name);
  }

  /** Runs a function in a site's page, and gives the window that it opens and the promise of its result. */
  async function start(name, work, argument) {
    const page = await site(name);
    await page.evaluate(() => heard.splice(0));
    const opening = page.waitForEvent("popup");
    const result = page.evaluate(work, { wallet: world.wallet, ...argument });
    result.catch(() => {});
    return { page, popUp: await opening, result };
  }

  function startLogin(name, url, options) {
    async function logIn({ url, ...options }) {
      const greeted = async (session) => ({ greeting: await session.receive(), pseudonym: session.pseudonym });
      return settled(abke.connect(url, options).then(greeted));
    }
    return start(name, logIn, { url, ...options });
  }

  /** `respond` may replace the issuer's own step. `issued` hears of the request and of the revocation id. */
  async function startAdding(name, issuer, values, { respond, wallet = world.wallet, ...terms } = {}) {
    const issued = {};
    const offer = await issuer.offer(values, terms);
    const callback = `respond${issuances++}`;
    await (await site(name)).exposeFunction(callback, async (numbers) => {
      issued.request = Uint8Array.from(numbers);
      Object.assign(issued, await (respond ? respond(issued.request) : issuer.complete(issued.request)));
      return [...issued.response];
    });
    function add({ offer, callback, ...options }) {
      const respond = async (request) => Uint8Array.from(await window[callback]([...request]));
      return settled(
        abke.addToWallet({ ...options, offer: () => Uint8Array.from(offer), respond }).then(() => "added"),
      );
    }
    const argument = { wallet, issuerKey: issuer.publicKey.toText(), offer: [...offer], callback };
    return { ...(await start(name, add, argument)), issued };
  }

  return {
    context,
    site,
    start,
    startLogin,
    startAdding,
    async add(...args) {
      const { popUp, result, issued } = await startAdding(...args);
      await press(popUp, "Add");
      const outcome = await result;
      if (outcome !== "added") throw new Error(`The credential was not added: ${JSON.stringify(outcome)}`);
      return issued;
    },
    async logIn(...args) {
      const { popUp, result } = await startLogin(...args);
      await press(popUp, "Approve");
      return result;
    },
    /** The wallet's own screen, once it has been drawn. */
    async home() {
      const page = await context.newPage();
      await page.goto(world.wallet);
      await page.getByRole("region", { name: "Credentials" }).locator("div > *").first().waitFor();
      return page;
    },
  };
}

/** Every record in the wallet, read by a page on the wallet's own origin. */
export function recordsIn(walletPage) {
  return walletPage.evaluate(async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open("abke/wallet"));
    const entries = await done(database.transaction("entries").objectStore("entries").getAll());
    database.close();
    const records = {};
    for (const { name, key, nonce, wrapped } of entries) {
      const cipher = { name: "AES-GCM", iv: nonce, additionalData: new TextEncoder().encode(`abke v1 store ${name}`) };
      records[name] = await new Response(await crypto.subtle.decrypt(cipher, key, wrapped)).json();
    }
    return records;
  });
}
