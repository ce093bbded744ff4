// The server beside other routes, under TLS, and behind nginx.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import express from "express";
import Fastify from "fastify";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { greet, logIn, node, serve } from "./login-support.js";
import { codeOf, failure, rawClient, until } from "./support.js";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server;
}

const page = async (url) => (await fetch(new URL("/", url.replace("ws", "http")))).text();

describe("joining a server", () => {
  test("Express, which goes on after close", async () => {
    const app = express().get("/", (_request, response) => response.send("home"));
    const server = await serve({ server: await listening(http.createServer(app)), path: "/login" });
    expect(server.url).toMatch(/^ws:\/\/127\.0\.0\.1:\d+\/login$/);
    expect([await greet(`${server.url}?a=1`), await page(server.url)]).toEqual(["hello", "home"]);
    await server.close();
    expect([await codeOf(logIn(server.url)), await page(server.url)]).toEqual(["CONNECTION", "home"]);
  });

  test("Fastify, before it listens", async () => {
    const app = Fastify({ forceCloseConnections: true }).get("/", async () => "home");
    onTestFinished(() => app.close());
    const server = await serve({ server: app.server, path: "/login" });
    expect(() => server.url).toThrow(/not listening/);
    await app.listen({ port: 0, host: "127.0.0.1" });
    expect([await greet(server.url), await page(server.url)]).toEqual(["hello", "home"]);
  });

  test.for(["/login", undefined])("with path %s, another WebSocket route is left alone", async (path) => {
    const shared = await listening(http.createServer());
    const server = await serve({ server: shared, path });
    const others = new WebSocketServer({ noServer: true });
    shared.on("upgrade", (request, socket, head) => {
      if (request.url === "/other") others.handleUpgrade(request, socket, head, (other) => other.close(4444));
    });
    const other = await rawClient(new URL("/other", server.url), { protocols: [] });
    expect([await other.closed, await greet(server.url)]).toEqual([4444, "hello"]);
  });

  test("two login servers share a port, and a path that neither has is answered", async () => {
    const shared = await listening(http.createServer());
    const club = await serve({ server: shared, path: "/café" });
    const abroad = await serve({ server: shared, path: "/abroad", policy: "country == Uruguay" });
    expect([await greet(club.url), await codeOf(logIn(abroad.url))]).toEqual(["hello", "NOT_SATISFIED"]);
    expect((await failure(logIn(new URL("/neither", club.url)))).message).toContain("404");
  });

  test("one that is not on loopback needs an audience, whenever it starts to listen", async () => {
    const shared = http.createServer();
    const late = await serve({ server: shared });
    const { port } = (await listening(shared)).address();
    // It listens on loopback, and only says otherwise.
    shared.address = () => ({ address: "0.0.0.0", family: "IPv4", port });
    expect(await codeOf(serve({ server: shared }))).toBe("INVALID_ARGUMENT");
    expect(await codeOf(logIn(late.url))).toBe("INTERNAL");
    expect(late.errors).toMatchObject([{ code: "INVALID_ARGUMENT", routine: false }]);
  });
});

describe("wss://", () => {
  let folder, cert, key;

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "abke-tls-"));
    [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
    const names = ["-addext", "subjectAltName=IP:127.0.0.1"];
    execFileSync("openssl", [...request.split(" "), ...names, "-out", cert, "-keyout", key], { stdio: "pipe" });
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  /** The first message of each of `count` logins, from a Node that trusts the certificate. */
  async function firstMessages(url, count) {
    const source = `
      for (let index = 0; index < ${count}; index++) {
        const session = await connect(process.env.URL, { credentials: [credential], approve: () => true });
        await session.send("x".repeat(200_000));
        console.log((await session.receive()).slice(0, 3));
        await session.close();
      }`;
    const { code, stdout, stderr } = await node(source, { URL: url, NODE_EXTRA_CA_CERTS: cert }).exited;
    expect([code, stderr]).toEqual([0, ""]);
    return stdout.trim().split("\n");
  }

  test("on an https server, whose certificate is checked", async () => {
    const tls = { cert: readFileSync(cert), key: readFileSync(key) };
    const server = await serve({ server: await listening(https.createServer(tls)) });
    expect(server.url).toMatch(/^wss:/);
    expect(await firstMessages(server.url, 1)).toEqual(["xxx"]);
    expect((await failure(logIn(server.url))).message).toContain("certificate");
  });

  test("through nginx, configured as in the docs, before two processes", async () => {
    const folders = [...process.env.PATH.split(delimiter), "/usr/sbin"];
    const nginx = folders.map((place) => join(place, "nginx")).find(existsSync);
    expect(nginx, "Install nginx, as with `apt-get install nginx`").toBeDefined();

    const placeholder = await listening(http.createServer());
    const { port } = placeholder.address();
    const source = `
      const server = await createServer({
        issuers: [issuerKey], policy: "member", port: 0, workers: 1, audience: "wss://127.0.0.1:${port}",
        onSession: async (session) => session.send(process.env.NAME + (await session.receive())),
      });
      console.log(new URL(server.url).host);`;
    const backends = ["one", "two"].map((NAME) => node(source, { NAME }).output);
    await until(() => backends.every(({ stdout, stderr }) => stdout.endsWith("\n") || stderr));

    const manual = readFileSync(new URL("../../docs/server.md", import.meta.url), "utf8");
    const site = /```nginx\n([^`]+)```/
      .exec(manual)[1]
      .replace("127.0.0.1:8001", backends[0].stdout.trim())
      .replace("127.0.0.1:8002", backends[1].stdout.trim())
      .replace("listen 443", `listen 127.0.0.1:${port}`)
      .replace("/etc/ssl/chat.example/fullchain.pem", cert)
      .replace("/etc/ssl/chat.example/privkey.pem", key);
    expect(site).not.toMatch(/:800[12];|listen 443|\/etc\//);
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
    const main = `daemon off; master_process off; pid nginx.pid; events {}`;
    writeFileSync(join(folder, "nginx.conf"), `${main} http { access_log off; ${scratch.join(" ")} ${site} }`);

    await once(placeholder.close(), "close");
    const proxy = spawn(nginx, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
    const exited = once(proxy, "exit");
    onTestFinished(async () => proxy.kill() && (await exited));
    await until(() => existsSync(join(folder, "nginx.pid")) || proxy.exitCode !== null);

    expect(new Set(await firstMessages(`wss://127.0.0.1:${port}/login`, 4))).toEqual(new Set(["one", "two"]));
  });
});
