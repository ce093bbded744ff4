import { once } from "node:events";
import { createServer } from "node:http";
import { Authority, encrypt } from "abke/abe";
import { createProxy } from "abke/server";
import { onTestFinished } from "vitest";
import { split } from "../support/streams.js";

export const text = (bytes) => new TextDecoder().decode(bytes);

/** An authority, a nurse's key and its halves, and a file that she can open. */
export async function clinic() {
  const authority = await Authority.create();
  const key = await authority.issue(["nurse"]);
  const seal = (data, options, policy = "nurse or doctor") => encrypt(authority.publicKey, policy, data, options);
  const sealed = await seal("the record");
  return { authority, key, halves: await key.outsource(), seal, sealed, header: split(sealed)[0] };
}

/** A proxy for one test. It has no workers unless asked, since starting one takes a while. */
export async function proxyWith(options) {
  const proxy = await createProxy({ port: 0, workers: 0, ...options });
  onTestFinished(() => proxy.close({ timeout: 0 }));
  return proxy;
}

/** An HTTP server on loopback for one test. Resolves to its address. */
export async function serve(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** The routes of a proxy for one transform key, without the package's client. */
export function routes(url, transformKey) {
  const path = `${url}/v1/keys/${transformKey.id}`;
  const send = (route, method, body, init) =>
    fetch(path + route, {
      method,
      body,
      duplex: "half",
      headers: { "content-type": "application/octet-stream" },
      ...init,
    });
  return {
    upload: (body = transformKey.toBytes(), init = {}) => send("", "PUT", body, init),
    transform: (body, init) => send("/transform", "POST", body, init),
    file: (name, init) => send(`/file?name=${encodeURIComponent(name)}`, "GET", undefined, init),
  };
}

/** A refusal's status and code, as in "400 MALFORMED", or a success's status. */
export async function verdict(responding) {
  const response = await responding;
  const body = await response.text();
  return response.ok ? String(response.status) : `${response.status} ${JSON.parse(body).code}`;
}

/** A policy that a nurse meets, with rows enough for a job to be stopped half way. */
export const LONG_POLICY = Array(600).fill("nurse").join(" and ");
