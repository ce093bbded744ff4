/** URLs and audiences, read the same way by both sides. */

import { invalidArgument } from "../engine/errors.js";

/**
 * Whether only this machine can reach a host. It knows the usual spellings alone, which are those of a `URL`'s
 * `hostname` and of a bound socket's address.
 */
export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\[::1])$/.test(host);
}

/** A name under `localhost`. Browsers keep these on this machine, but Node may ask a name server. */
export function isLocalName(host: string): boolean {
  return host.endsWith(".localhost");
}

/** Whether a page's origin is one that nobody on the network's path can pose as. */
export function isSecureOrigin({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && (isLoopback(hostname) || isLocalName(hostname)));
}

/** Reads a WebSocket URL. As in browsers, `http` stands for `ws`, and `https` for `wss`. */
export function socketUrl(value: unknown, name: string, base?: string): URL {
  const advice = `${name} must be a WebSocket URL, such as "wss://chat.example"`;
  if (typeof value !== "string" && !(value instanceof URL)) throw invalidArgument(advice);
  let url: URL;
  try {
    url = new URL(value, base);
  } catch {
    throw invalidArgument(advice);
  }
  url.protocol = url.protocol.replace(/^http/, "ws");
  if (url.protocol !== "ws:" && url.protocol !== "wss:") throw invalidArgument(advice);
  url.hash = "";
  return url;
}

/** The origin of an audience's own pages, which is also the site that its pseudonyms are for. */
export function siteOf(audience: string): string {
  return audience.replace(/^ws/, "http");
}

/** The URL to dial. Without TLS or a pinned key, anyone on the path could pose as the server. */
export function urlToDial(value: unknown, server: { pinned: boolean }): URL {
  const url = socketUrl(value, "The server's address", globalThis.location?.href);
  const isLocal = isLoopback(url.hostname) || (isLocalName(url.hostname) && !globalThis.process?.versions?.node);
  if (url.protocol === "wss:" || isLocal || server.pinned) return url;
  throw invalidArgument(`Nothing would show that ${url.origin} is the real server. Use wss://, or pin its serverKey`);
}
