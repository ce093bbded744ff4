// abke behind OpenID Connect: a provider, and an application that logs its users in through it.
//
//   node examples/oidc/main.js

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { startStandIns } from "../stand-ins/index.js";
import { application } from "./application.js";
import { serveProvider } from "./provider.js";

async function listen(port, host) {
  const http = createServer().listen(port, "127.0.0.1");
  await once(http, "listening");
  return { http, origin: `http://${host}:${http.address().port}` };
}

// Two host names, since ports alone would share their cookies.
const app = await listen(process.env.PORT ?? 3000, "localhost");
const provider = await listen(0, "127.0.0.1");
const client = {
  client_id: "application",
  client_secret: randomBytes(32).toString("hex"),
  redirect_uris: [`${app.origin}/callback`],
};

await serveProvider(provider.http, { origin: provider.origin, clients: [client], ...(await startStandIns()) });
app.http.on("request", await application(provider.origin, client));

console.log(`Open ${app.origin}/`);
