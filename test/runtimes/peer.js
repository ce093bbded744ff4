// The other party to the checks of app/, in this process, and a user's project to run them in.

import { once } from "node:events";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Issuer } from "abke";
import { Authority, decrypt, encrypt } from "abke/abe";
import { createProxy, createServer, createTickets } from "abke/server";
import express from "express";
import { expect } from "vitest";
import { temporaryFolder } from "../package/project.js";
import { root } from "../support/programs.js";

/** The outcome of a check that the platform forbids, with words that its message must have. */
export const refusal = (words) => expect.stringMatching(new RegExp(`^UNSUPPORTED_PLATFORM: .*${words}`));

/** Lays abke out as npm would, in a folder with app/. test/package tests npm itself. */
function createProject(input) {
  const project = temporaryFolder();
  cpSync(new URL("app", import.meta.url), project, { recursive: true });
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  for (const [from, to] of [
    ...["package.json", "dist"].map((name) => [name, join("abke", name)]),
    ...Object.keys(dependencies).map((name) => [join("node_modules", name), name]),
  ]) {
    cpSync(join(root, from), join(project, "node_modules", to), { recursive: true });
  }
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module", dependencies: { abke: "*" } }));
  writeFileSync(join(project, "input.json"), JSON.stringify(input));
  return project;
}

/** Serves logins, tickets, a proxy and a file on one loopback port. A test may add routes to `app`. */
export async function startPeer() {
  const app = express();
  const http = app.listen(0, "127.0.0.1");
  await once(http, "listening");
  const site = `http://127.0.0.1:${http.address().port}`;

  const issuer = await Issuer.create({ name: "gov", schema: { born: "date" } });
  const authority = await Authority.create();
  const nurse = await authority.issue(["nurse"]);
  const record = await encrypt(authority.publicKey, "nurse", "from Node");
  const tickets = createTickets({ origin: site });
  const terms = { issuers: [issuer.publicKey], policy: "born <= today - 18 years", server: http, workers: 0 };
  async function onSession(session) {
    for await (const message of session) await session.send(`${message.length} characters`);
  }
  const logins = await createServer({ ...terms, path: "/login", onSession });
  const office = await createServer({ ...terms, path: "/ticket", onSession: tickets.issue });
  const proxy = await createProxy({ workers: 0 });
  app.use("/abe", proxy.handler);
  app.post("/session", async (request, response) => response.send((await tickets.redeem(request)).url));
  app.get("/record.abe", (_request, response) => response.sendFile("record.abe", { root: project }));

  const input = {
    site,
    url: logins.url,
    ticketUrl: office.url,
    proxy: `${site}/abe`,
    issuer: issuer.publicKey.toText(),
    adult: (await issuer.issue({ born: "1990-04-01" })).toText(),
    child: (await issuer.issue({ born: new Date().toISOString().slice(0, 10) })).toText(),
    publicKey: authority.publicKey.toText(),
    nurse: nurse.toText(),
    porter: (await authority.issue(["porter"])).toText(),
    sealed: await encrypt(authority.publicKey, "nurse", "from Node", { armor: true }),
  };
  const project = createProject(input);
  writeFileSync(join(project, "record.abe"), record);

  return {
    app,
    input,
    project,

    /** Holds the outcomes of app/client.js to what they must be, and any others to `more`. */
    async expectOutcomes({ encryption, ...outcomes }, more = {}) {
      expect(outcomes).toEqual({
        login: "1500000 characters",
        refusedLogin: "NOT_SATISFIED",
        ticket: "/ticket",
        issuance: "-----BEGIN ABKE CREDENTIAL-----",
        decryption: ["from Node", "NOT_SATISFIED"],
        streams: [3_000_000, "NOT_SATISFIED"],
        range: "Node",
        outsourcing: "from Node",
        hazmat: "bn254",
        ...more,
      });
      expect(new TextDecoder().decode(await decrypt(nurse, encryption))).toBe("from there");
    },

    async close() {
      await Promise.all([logins.close(), office.close(), proxy.close()]);
      http.close();
      http.closeAllConnections();
      rmSync(project, { recursive: true, force: true });
    },
  };
}
