/** URLs and audiences, read the same way by both sides. */

import { invalidArgument } from "../engine/errors.js";

/** Takes a `URL`'s `hostname`, in which every spelling of an address has become the usual one. */
export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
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

/** The URL to dial. Without TLS or a pinned key, anyone on the path could pose as the server. */
export function urlToDial(value: unknown, server: { pinned: boolean }): URL {
  const url = socketUrl(value, "The server's address", globalThis.location?.href);
  if (url.protocol === "wss:" || isLoopback(url.hostname) || server.pinned) return url;
  throw invalidArgument(`Nothing would show that ${url.origin} is the real server. Use wss://, or pin its serverKey`);
}
