// A Cloudflare Worker. The path picks the checks, and the body is their input.

import * as abe from "abke/abe";
import { createServer } from "abke/server";
import { lock, openStore } from "abke/store";
import * as client from "./client.js";
import { outcomes } from "./outcomes.js";

const forbidden = {
  server: () => createServer({}),
  store: () => openStore("keys"),
  lock: async ({ nurse }) => lock(await abe.SecretKey.from(nurse), "a long passphrase"),
  webWorker: () => abe.startWorkerProxy(),
};

/** Far more than one slice of a page's time. */
async function longJob({ nurse }) {
  const key = await abe.SecretKey.from(nurse);
  const policy = ["nurse", ...Array.from({ length: 150 }, (_, ward) => `ward_${ward}`)].join(" or ");
  return new TextDecoder().decode(await abe.decrypt(key, await abe.encrypt(key.publicKey, policy, "a record")));
}

const CHECKS = { "/client": client, "/forbidden": forbidden, "/long": { longJob } };

let kept;

/** The platform's own streams at both ends, and a key from an earlier request. */
async function echo({ body }) {
  kept ??= await (await abe.Authority.create()).issue(["nurse"]);
  const sealed = body.pipeThrough(abe.encryptStream(kept.publicKey, "nurse"));
  return new Response(sealed.pipeThrough(abe.decryptStream(kept)));
}

export default {
  async fetch(request) {
    const checks = CHECKS[new URL(request.url).pathname];
    return checks ? Response.json(await outcomes(checks, await request.json())) : echo(request);
  },
};
