// Serves the React page with Vite, and a login on the same port.
//
//   node examples/react/server.js

import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createServer } from "abke/server";
import express from "express";
import * as vite from "vite";
import { startStandIns } from "../stand-ins/index.js";

const { issuerKey, wallet, issuerPage } = await startStandIns();

const app = express();
app.get("/settings", (_request, response) => response.json({ wallet, issuerPage }));

const http = app.listen(process.env.PORT ?? 3000, "127.0.0.1");
await once(http, "listening");

const root = fileURLToPath(new URL(".", import.meta.url));
app.use((await vite.createServer({ root, server: { middlewareMode: true, hmr: { server: http } } })).middlewares);

await createServer({
  server: http,
  path: "/login",
  issuers: { gov: [issuerKey] },
  policy: "student",
  async onSession(session) {
    for await (const message of session) await session.send(`A student said: ${message}`);
  },
});

console.log(`Open http://127.0.0.1:${http.address().port}/`);
