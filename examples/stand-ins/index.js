// An issuer and a wallet, so that the example sites need no set-up. Real ones are run by others, and a site has only
// the issuer's public key and the wallet's address.

import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Issuer, MemoryLedger } from "abke";
import { walletHandler } from "abke/server";
import express from "express";

const bornAt = (age) => `${new Date().getUTCFullYear() - age}-01-01`;
const PEOPLE = { Ada: { born: bornAt(23), student: true }, Ben: { born: bornAt(15), student: false } };

/** Serves the package's own files, for a page that has no bundler. */
export const abkeFiles = express.static(fileURLToPath(new URL(".", import.meta.resolve("abke"))));

export async function startStandIns() {
  const schema = { born: "date", student: "flag" };
  const issuer = await Issuer.create({ name: "gov", schema, pseudonyms: true, ledger: new MemoryLedger() });
  const app = express();
  const http = app.listen(0, "127.0.0.1");
  await once(http, "listening");
  const [wallet, issuerPage] = ["wallet", "issuer"].map((host) => `http://${host}.localhost:${http.address().port}`);

  const serveWallet = walletHandler();
  app.use((request, response, next) =>
    request.hostname === "wallet.localhost" ? serveWallet(request, response) : next(),
  );
  app.use(express.static(fileURLToPath(new URL("public", import.meta.url))));
  app.use("/abke", abkeFiles);
  app.get("/settings", (_request, response) => response.json({ wallet, issuerKey: issuer.publicKey.toText() }));

  // It believes whoever says that they are Ada. See ../issuing-service for one that does not.
  for (const [subject, values] of Object.entries(PEOPLE)) {
    app.post(`/offer/${subject}`, async (_request, response) => response.end(await issuer.offer(values, { subject })));
  }
  app.post("/respond", express.raw({ type: () => true, limit: "1mb" }), async (request, response) => {
    response.end(await issuer.respond(request.body));
  });
  app.use((error, _request, response, _next) => response.status(400).type("text").send(error.message));

  return { issuerKey: issuer.publicKey, wallet, issuerPage };
}
