// What must work wherever Node's modules do.

import { once } from "node:events";
import { createReadStream, createWriteStream, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Credential, connect, IssuerPublicKey } from "abke";
import * as abe from "abke/abe";
import { createProxy, createServer, startWorkerProxy, walletHandler } from "abke/server";

const text = (bytes) => new TextDecoder().decode(bytes);

async function listening(handler) {
  const http = createHttpServer(handler).listen(0, "127.0.0.1");
  await once(http, "listening");
  return { http, url: `http://127.0.0.1:${http.address().port}` };
}

async function serveLogins({ issuer }, where) {
  const issuers = { gov: [await IssuerPublicKey.from(issuer)] };
  const onSession = (session) => session.send("welcome");
  return createServer({ issuers, policy: "born <= today - 18 years", workers: 1, onSession, ...where });
}

async function greeting(server, { adult }) {
  const session = await connect(server.url, { credentials: [await Credential.from(adult)], approve: () => true });
  return session.receive().finally(() => session.close());
}

export async function ownPort(input) {
  const server = await serveLogins(input, { port: 0 });
  const { port } = new URL(server.url);
  const second = await serveLogins(input, { port: Number(port) }).catch((error) => error.code);
  return [await greeting(server, input).finally(() => server.close()), second];
}

export async function joinedServer(input) {
  const { http, url } = await listening((_request, response) => response.end("a page"));
  const server = await serveLogins(input, { server: http, path: "/login" });
  try {
    return [await greeting(server, input), await (await fetch(url)).text()];
  } finally {
    await server.close();
    http.close();
  }
}

export async function filePipeline({ nurse, porter }) {
  const folder = mkdtempSync(join(tmpdir(), "abke-pipeline-"));
  const [plain, sealed, opened] = ["plain", "sealed", "opened"].map((name) => join(folder, name));
  const convert = (from, transform, to) => pipeline(createReadStream(from), transform, createWriteStream(to));
  const [key, wrongKey] = await Promise.all([nurse, porter].map((stored) => abe.SecretKey.from(stored)));
  try {
    writeFileSync(plain, "a record".repeat(300_000));
    await convert(plain, abe.encryptStream(key.publicKey, "nurse"), sealed);
    await convert(sealed, abe.decryptStream(key), opened);
    const isSame = readFileSync(opened).equals(readFileSync(plain));
    return [isSame, await convert(sealed, abe.decryptStream(wrongKey), opened).catch((error) => error.code)];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function workerThread({ nurse, sealed }) {
  const proxy = await startWorkerProxy();
  return text(await abe.decrypt(await abe.SecretKey.from(nurse), sealed, { proxy }).finally(() => proxy.close()));
}

export async function webWorker({ nurse, sealed }) {
  const proxy = await abe.startWorkerProxy();
  return text(await abe.decrypt(await abe.SecretKey.from(nurse), sealed, { proxy }).finally(() => proxy.close()));
}

export async function proxyServer({ nurse, sealed }) {
  const server = await createProxy({ port: 0, workers: 1 });
  const opening = abe.decrypt(await abe.SecretKey.from(nurse), sealed, { proxy: server.url });
  return text(await opening.finally(() => server.close()));
}

export async function wallet() {
  const { http, url } = await listening(walletHandler());
  const { status } = await fetch(`${url}/wallet.js`, { method: "HEAD" });
  http.close();
  return status;
}

/** abke lends `ws` one while it loads. */
export const globalRequire = () => Object.hasOwn(globalThis, "require");
