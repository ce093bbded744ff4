/** What the clients of a proxy and of web storage share. */

import { type ErrorCode, invalidArgument } from "../engine/errors.js";

export const DEFAULT_TIMEOUT_MS = 30_000;

const BY_STATUS: Record<number, ErrorCode> = {
  401: "DECLINED",
  403: "DECLINED",
  408: "TIMEOUT",
  413: "LIMIT_EXCEEDED",
  429: "BUSY",
  503: "BUSY",
  504: "TIMEOUT",
};

/** For a refusal that has no code of abke's, such as that of a gateway. */
export function codeOfStatus(status: number): ErrorCode {
  return BY_STATUS[status] ?? "CONNECTION";
}

/** A caller's address, if it is http or https and has no password. In a page it may be relative. */
export function webAddress(given: unknown): URL | undefined {
  if (!given || !(typeof given === "string" || given instanceof URL)) return undefined;
  try {
    const url = new URL(given, globalThis.location?.href);
    return !url.username && !url.password && /^https?:$/.test(url.protocol) ? url : undefined;
  } catch {
    return undefined;
  }
}

export function headersOption(headers: HeadersInit | undefined, name: string): Headers {
  try {
    return new Headers(headers);
  } catch {
    // The platform's message would quote the value, which may be a token.
    throw invalidArgument(`${name} must be valid HTTP header names and values`);
  }
}
