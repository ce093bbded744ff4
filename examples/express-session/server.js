// A site that turns a private login into a session token of its own.
//
//   node examples/express-session/server.js

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Issuer } from "abke";
import { createServer } from "abke/server";
import express from "express";

const TOKEN_LIFETIME_MS = 15 * 60 * 1000;

const app = express();
app.use(express.static(fileURLToPath(new URL("public", import.meta.url))));
// The page has no bundler, so it loads the package's own files.
app.use("/abke", express.static(fileURLToPath(new URL(".", import.meta.resolve("abke")))));

// A stand-in that believes any birth date. A real issuer is someone else, and the site holds only its public key.
const issuer = await Issuer.create({ name: "gov", schema: { born: "date" } });
app.post("/stand-in-issuer", express.json(), async (request, response) => {
  try {
    response.type("text").send((await issuer.issue({ born: request.body?.born })).toText());
  } catch (error) {
    response.status(400).type("text").send(error.message);
  }
});

/** What each token's holder has shown. That is all the site knows of them. */
const tokens = new Map();

app.get("/members", (request, response) => {
  const shown = tokens.get(request.get("authorization")?.replace(/^Bearer /, ""));
  if (shown) response.json({ message: `Welcome. All we know is that ${shown}` });
  else response.status(401).json({ message: "Log in first" });
});

const http = app.listen(process.env.PORT ?? 3000, "127.0.0.1");
await once(http, "listening");

await createServer({
  server: http,
  path: "/login",
  // Off loopback, add the address that visitors dial: audience: "wss://shop.example"
  issuers: { gov: [issuer.publicKey] },
  policy: "born <= today - 18 years",
  async onSession(session) {
    const token = randomBytes(32).toString("base64url");
    tokens.set(token, session.policy);
    setTimeout(() => tokens.delete(token), TOKEN_LIFETIME_MS).unref();
    // The login vouches only for the channel, so the token goes inside it. Requests with one token can be linked.
    await session.send(token);
    await session.close();
  },
});

console.log(`Open http://127.0.0.1:${http.address().port}/`);
