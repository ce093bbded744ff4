// Real logins: an issuer, a server that lasts for one test, and someone in the middle.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { connect, Issuer } from "abke";
import { createServer } from "abke/server";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { STEPS } from "../login/support.js";
import { framed, rawServer } from "./support.js";

export const schema = { member: "flag", country: { type: "enum", values: ["Liechtenstein", "Portugal", "Uruguay"] } };
export const issuer = await Issuer.create({ name: "harbour_club", schema });
export const member = await issuer.issue({ member: true, country: "Liechtenstein" });
export const stranger = await issuer.issue({ member: false, country: "Uruguay" });

export async function echo(session) {
  for await (const message of session) await session.send(message);
}

export const baseOptions = { issuers: [issuer.publicKey], policy: "member", workers: 0, onSession: echo };

/** An echo server. `sessions` and `errors` collect what reaches its callbacks. */
export async function serve({ onSession = echo, ...options } = {}) {
  const [sessions, errors] = [[], []];
  const server = await createServer({
    ...baseOptions,
    ...(options.server ? {} : { port: 0 }),
    onError: (error, { routine }) => errors.push({ error, code: error.code, routine }),
    onSession(session) {
      sessions.push(session);
      return onSession(session);
    },
    ...options,
  });
  onTestFinished(() => server.close());
  return Object.assign(server, { sessions, errors });
}

export function logIn(url, options) {
  return connect(url, { credentials: [member], approve: () => true, ...options });
}

/** Logs in, and returns what the server answers to "hello". */
export async function greet(url, options) {
  const session = await logIn(url, options);
  await session.send("hello");
  const reply = await session.receive();
  await session.close();
  return reply;
}

/** A login that waits in `approve` until `answer` is called. */
export async function pausedLogin(url, options) {
  let asked;
  const asking = new Promise((resolve) => (asked = resolve));
  const login = logIn(url, { approve: () => new Promise(asked), ...options });
  const answer = await Promise.race([asking, login]);
  return { login, answer };
}

/** A real hello, as a frame. */
export async function helloFrame(version = 2) {
  const login = await PreparedLogin.prepare({ credentials: [member] });
  let frame;
  const link = { send: async (message) => (frame = framed(message)), receive: () => Promise.reject(new Error("stop")) };
  await login.run(link, { version, audience: "", approve: () => false }).catch(() => {});
  return frame;
}

/**
 * A relay that speaks one version. Set its `target`. `tamper(frame, name, earlier)` returns the frames to pass on, where `name` is a handshake
 * message's, or "record up" or "record down". Each connection's frames and close code are kept in `connections`.
 */
export async function middleman(tamper = (frame) => [frame], version = 2) {
  const relay = { connections: [] };
  relay.url = await rawServer(
    (client) => {
      const server = new WebSocket(relay.target, `abke.v${version}`);
      const ready = once(server, "open").catch(() => {});
      const seen = {
        frames: {},
        log: [],
        closed: new Promise((resolve) => client.on("close", (...how) => resolve(how))),
      };
      relay.connections.push(seen);
      server.on("error", () => {});
      for (const [from, to, first, record] of [
        [client, server, 0, "record up"],
        [server, client, 1, "record down"],
      ]) {
        let index = first;
        from.on("message", (frame) => {
          const name = STEPS[version][index] ?? record;
          index += 2;
          seen.log.push([name, frame]);
          seen.frames[name] ??= frame;
          const passed = tamper(Buffer.from(frame), name, seen.frames);
          ready.then(() => passed.map((item) => to.send(item)));
        });
        from.on("close", (code) =>
          ready.then(() => (code === 1005 || code === 1006 ? to.terminate() : to.close(code))),
        );
      }
    },
    { handleProtocols: () => `abke.v${version}` },
  );
  return relay;
}

/** A server whose audience is the relay in front of it, as with a proxy that ends TLS. */
export async function serveBehind(relay, options) {
  const server = await serve({ audience: relay.url, ...options });
  relay.target = server.url;
  return server;
}

/** Runs a module in another Node, where `issuerKey` and `credential` are loaded. `exited` gives its code and output. */
export function node(source, env = {}) {
  const preamble = `
    import { connect, Credential, IssuerPublicKey } from "abke";
    import { createServer } from "abke/server";
    const issuerKey = await IssuerPublicKey.from(process.env.ISSUER_KEY);
    const credential = await Credential.from(process.env.CREDENTIAL);`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", preamble + source], {
    cwd: fileURLToPath(new URL("../..", import.meta.url)),
    env: { ...process.env, ISSUER_KEY: issuer.publicKey.toText(), CREDENTIAL: member.toText(), ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
  onTestFinished(() => child.kill("SIGKILL"));
  return { child, output, exited: once(child, "close").then(([code]) => ({ code, ...output })) };
}
