import type { IncomingMessage, ServerResponse } from "node:http";
import { isLoopback } from "../../channel/address.js";
import { invalidArgument } from "../../engine/errors.js";
import { checkOptions, integerOption } from "../../engine/options.js";
import { isLoopbackOrigin, pageOrigin } from "../origins.js";

/**
 * Which pages on other origins may call a proxy.
 *
 * @example
 * await createProxy({ port: 8081, cors: { origins: ["https://app.example"] } });
 */
export interface CorsOptions {
  /**
   * A list of origins, such as `"https://app.example"` and `"capacitor://localhost"`, or `"*"` for all. The default is
   * none, except that a proxy on a loopback port allows pages from loopback.
   */
  origins?: readonly string[] | "*" | undefined;
  /** Request headers to allow beside `Authorization` and `Content-Type`. */
  headers?: readonly string[] | undefined;
  /** Seconds for which a browser may remember the permission. The default is 600. */
  maxAge?: number | undefined;
}

function originOption(given: unknown): string {
  const origin = pageOrigin(given) ?? "";
  // A page from a file sends the origin "null", which any sandboxed page can send too.
  const canMatch = origin && !origin.startsWith("file:") && !origin.includes("*");
  if (canMatch && new URL(given as string).href.replace(/\/$/, "") === origin) return origin.toLowerCase();
  throw invalidArgument('Each of cors.origins must be a scheme and a host, such as "https://app.example"');
}

function originTest(origins: unknown, host: string): (origin: string) => boolean {
  if (origins === undefined) return (origin) => isLoopback(host) && isLoopbackOrigin(origin);
  if (origins === "*") return () => true;
  if (!Array.isArray(origins)) throw invalidArgument('cors.origins must be a list of origins, or "*"');
  const listed = new Set(origins.map(originOption));
  return (origin) => listed.has(origin.toLowerCase());
}

export class Cors {
  readonly #allows: (origin: string) => boolean;
  readonly #headers: string;
  readonly #maxAge: number;

  /** `host` is where the proxy listens, if it has its own port. */
  constructor(options: CorsOptions | undefined, host = "") {
    const { origins, headers = [], maxAge = 600 } = checkOptions(options, "cors", ["origins", "headers", "maxAge"]);
    if (!Array.isArray(headers) || !headers.every((name) => typeof name === "string" && /^[\w-]+$/.test(name))) {
      throw invalidArgument("cors.headers must be a list of header names");
    }
    this.#allows = originTest(origins, host);
    this.#headers = ["authorization", "content-type", ...headers].join(", ");
    this.#maxAge = integerOption(maxAge, "cors.maxAge", 0);
  }

  /** Adds the headers that let an allowed page send its request and read the answer. */
  apply(request: IncomingMessage, response: ServerResponse): void {
    const { origin } = request.headers;
    response.appendHeader("vary", "Origin");
    if (origin === undefined || !this.#allows(origin)) return;
    response.setHeader("access-control-allow-origin", origin);
    if (request.method !== "OPTIONS") return;
    response.setHeader("access-control-allow-methods", "GET, POST, PUT");
    response.setHeader("access-control-allow-headers", this.#headers);
    response.setHeader("access-control-max-age", this.#maxAge);
  }
}
