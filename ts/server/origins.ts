/** The origins of pages, read the same way by the login server and the proxy. */

import { isLoopback } from "../channel/address.js";

/** The `Origin` that a page at this address sends. `URL.origin` would give "null" for an extension's or an app's. */
export function pageOrigin(address: unknown): string | undefined {
  const url = typeof address === "string" && URL.canParse(address) ? new URL(address) : undefined;
  return url?.host ? `${url.protocol}//${url.host}` : undefined;
}

/** Whether an `Origin` header is that of a page which this machine serves. */
export function isLoopbackOrigin(origin: string): boolean {
  return URL.canParse(origin) && isLoopback(new URL(origin).hostname);
}
