// A site that turns a private login into a session cookie, with the visitor's pseudonym as their account.
//
//   node examples/express-session/server.js

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createServer, createTickets } from "abke/server";
import express from "express";
import session from "express-session";
import { abkeFiles, startStandIns } from "../stand-ins/index.js";

const { issuerKey, wallet, issuerPage } = await startStandIns();

const app = express();
const http = app.listen(process.env.PORT ?? 3000, "127.0.0.1");
await once(http, "listening");
// In production this is your public address, such as https://shop.example, and the cookie is `secure`.
const origin = `http://127.0.0.1:${http.address().port}`;
const cookie = { sameSite: "lax", maxAge: 15 * 60 * 1000 };

const tickets = createTickets({ origin });

app.use(express.static(fileURLToPath(new URL("public", import.meta.url))));
app.use("/abke", abkeFiles);
app.get("/settings", (_request, response) => response.json({ wallet, issuerPage }));

app.use(session({ secret: randomBytes(32).toString("hex"), resave: false, saveUninitialized: false, cookie }));
app.post("/session", tickets.handler);
app.delete("/session", (request, response) => request.session.destroy(() => response.sendStatus(204)));
app.get("/members", (request, response) => {
  const { login } = request.session;
  if (login) response.json({ message: `Welcome, ${login.pseudonym}. All we know is that ${login.policy}` });
  else response.status(401).json({ message: "You are logged out." });
});

await createServer({
  server: http,
  path: "/login",
  audience: origin,
  issuers: { gov: [issuerKey] },
  policy: "born <= today - 18 years",
  pseudonym: true,
  onSession: tickets.issue,
});

console.log(`Open ${origin}/`);
