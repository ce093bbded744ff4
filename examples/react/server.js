// Serves the React page with Vite, and a login on the same port.
//
//   node examples/react/server.js

import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Issuer } from "abke";
import { createServer } from "abke/server";
import express from "express";
import * as vite from "vite";

const app = express();

// A stand-in that takes everyone for a student. A real issuer is someone else: see ../issuing-service.
const issuer = await Issuer.create({ name: "uni", schema: { student: "flag" } });
app.get("/stand-in-issuer", async (_request, response) => {
  response.type("text").send((await issuer.issue({ student: true })).toText());
});

const http = app.listen(process.env.PORT ?? 3000, "127.0.0.1");
await once(http, "listening");

const root = fileURLToPath(new URL(".", import.meta.url));
app.use((await vite.createServer({ root, server: { middlewareMode: true, hmr: { server: http } } })).middlewares);

await createServer({
  server: http,
  path: "/login",
  issuers: { uni: [issuer.publicKey] },
  policy: "student",
  async onSession(session) {
    for await (const message of session) await session.send(`A student said: ${message}`);
  },
});

console.log(`Open http://127.0.0.1:${http.address().port}/`);
