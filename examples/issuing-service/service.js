// The issuer's side of blind issuance. It fixes the values, and never sees the credential's secrets.

import { AbkeError } from "abke";
import express from "express";

/**
 * @param {import("abke").Issuer} issuer
 * @param {(request: import("express").Request) => object | undefined} recordOf what is known of the signed-in caller
 */
export function issuingService(issuer, recordOf) {
  const app = express();

  app.post("/offer", async (request, response) => {
    const values = recordOf(request);
    if (values) response.end(await issuer.offer(values));
    else response.status(401).type("text").send("Sign in first");
  });

  // The request carries its offer, which the issuer recognises and signs only once.
  app.post("/respond", express.raw({ type: () => true, limit: "1mb" }), async (request, response) => {
    response.end(await issuer.respond(request.body));
  });

  app.use((error, _request, response, next) => {
    const isCallersFault = error instanceof AbkeError && !["CONNECTION", "INTERNAL"].includes(error.code);
    if (isCallersFault) response.status(400).type("text").send(error.message);
    else next(error);
  });

  return app;
}
