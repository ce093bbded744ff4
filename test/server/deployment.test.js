// The server beside other routes, under TLS, and behind nginx.

import { execFileSync, spawn } from "node:child_process";
import { constants } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect as connectTls } from "node:tls";
import express from "express";
import Fastify from "fastify";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { lacks, locate } from "../support/requirements.js";
import { greet, logIn, node, serve } from "./login-support.js";
import { codeOf, failure, listening, rawClient, until } from "./support.js";

const MANUAL = readFileSync(new URL("../../docs/server.md", import.meta.url), "utf8");
const TLS_VERSIONS = ["TLSv1.2", "TLSv1.3"];

const nginxTest = test.skipIf(lacks("nginx"));
const emptyPage = (_request, response) => response.end();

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

describe.skipIf(lacks("openssl"))("wss://", () => {
  let folder, cert, key;

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "abke-tls-"));
    [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
    const names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:chat.example"];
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

  test("an https server that is set up as in the docs resumes no TLS session", async () => {
    expect(MANUAL).toContain("secureOptions: crypto.constants.SSL_OP_NO_TICKET");
    const resumedWith = async (options) => {
      const server = https.createServer({ cert: readFileSync(cert), key: readFileSync(key), ...options }, emptyPage);
      return resumedVersions((await listening(server)).address().port);
    };
    expect(await resumedWith({})).toEqual(TLS_VERSIONS);
    expect(await resumedWith({ secureOptions: constants.SSL_OP_NO_TICKET })).toEqual([]);
  });

  /** The versions of TLS in which a second visit to chat.example resumes the session of the first. */
  async function resumedVersions(port) {
    const resumed = [];
    for (const version of TLS_VERSIONS) {
      const target = { host: "127.0.0.1", port, servername: "chat.example", ca: readFileSync(cert) };
      let session;
      for (let visit = 0; visit < 2; visit++) {
        const socket = connectTls({ ...target, minVersion: version, maxVersion: version, session });
        socket.on("session", (ticket) => (session = ticket));
        await once(socket, "secureConnect");
        if (socket.isSessionReused()) resumed.push(version);
        socket.resume().write("GET / HTTP/1.1\r\nHost: chat.example\r\nConnection: close\r\n\r\n");
        await once(socket, "close");
      }
    }
    return resumed;
  }

  async function freePort() {
    const placeholder = await listening(http.createServer());
    const { port } = placeholder.address();
    await once(placeholder.close(), "close");
    return port;
  }

  /** Runs nginx for this test, with the documented configuration moved to `port`, as `change` leaves it. */
  async function startNginx(port, change) {
    const sites = change(/```nginx\n([^`]+)```/.exec(MANUAL)[1])
      .replaceAll("listen 443", `listen 127.0.0.1:${port}`)
      .replaceAll("/etc/ssl/chat.example/fullchain.pem", cert)
      .replaceAll("/etc/ssl/chat.example/privkey.pem", key);
    expect(sites).not.toMatch(/:800[12];|listen 443|\/etc\//);
    const prefix = mkdtempSync(join(folder, "nginx-"));
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
    const main = `daemon off; master_process off; pid nginx.pid; events {}`;
    const common = `access_log off; log_not_found off; ssl_protocols ${TLS_VERSIONS.join(" ")}; ${scratch.join(" ")}`;
    writeFileSync(join(prefix, "nginx.conf"), `${main} http { ${common} ${sites} }`);

    const proxy = spawn(locate("nginx"), ["-p", prefix, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
    const exited = once(proxy, "exit");
    onTestFinished(async () => proxy.kill() && (await exited));
    await until(() => existsSync(join(prefix, "nginx.pid")) || proxy.exitCode !== null);
  }

  nginxTest("through nginx, configured as in the docs, before two processes", async () => {
    const port = await freePort();
    const source = `
      const server = await createServer({
        issuers: [issuerKey], policy: "member", port: 0, workers: 0, audience: "wss://127.0.0.1:${port}",
        onSession: async (session) => session.send(process.env.NAME + (await session.receive())),
      });
      console.log(new URL(server.url).host);`;
    const backends = ["one", "two"].map((NAME) => node(source, { NAME }).output);
    await until(() => backends.every(({ stdout, stderr }) => stdout.endsWith("\n") || stderr));
    await startNginx(port, (site) => site.replace(/127.0.0.1:800(\d)/g, (_, n) => backends[n - 1].stdout.trim()));

    expect(new Set(await firstMessages(`wss://127.0.0.1:${port}/login`, 4))).toEqual(new Set(["one", "two"]));
  });

  nginxTest("nginx resumes no TLS session, though a site that does comes first on the port", async () => {
    // Certbot sets a site up in this way.
    const otherSite = `server {
      listen 443 ssl;
      server_name other.example;
      ssl_certificate /etc/ssl/chat.example/fullchain.pem;
      ssl_certificate_key /etc/ssl/chat.example/privkey.pem;
      ssl_session_cache shared:other:1m;
      ssl_session_tickets off;
    }`;
    const backend = `127.0.0.1:${(await listening(http.createServer(emptyPage))).address().port}`;
    const resumedWith = async (change) => {
      const port = await freePort();
      await startNginx(port, (site) => otherSite + change(site).replace(/127.0.0.1:800\d/g, backend));
      return resumedVersions(port);
    };
    expect(await resumedWith((site) => site)).toEqual([]);
    expect(await resumedWith((site) => site.replace(" default_server;", ";"))).not.toEqual([]);
  });
});
