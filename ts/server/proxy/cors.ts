import type { IncomingMessage, ServerResponse } from "node:http";
import { invalidArgument } from "../../engine/errors.js";
import { checkOptions, integerOption } from "../../engine/options.js";

/**
 * Which pages on other origins may call a proxy.
 *
 * @example
 * await createProxy({ port: 8081, cors: { origins: ["https://app.example"] } });
 */
export interface CorsOptions {
  /** Origins such as `"https://app.example"`, or `"*"`. The default is none, or on a loopback port any loopback one. */
  origins?: readonly string[] | "*" | undefined;
  /** Request headers to allow beside `Authorization` and `Content-Type`. */
  headers?: readonly string[] | undefined;
  /** Seconds for which a browser may remember the permission. The default is 600. */
  maxAge?: number | undefined;
}

const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|::1)$/;
const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/;

function originOption(origin: unknown): string {
  const url = typeof origin === "string" && URL.canParse(origin) ? new URL(origin) : undefined;
  if (url && url.href === `${url.origin}/` && !url.host.includes("*")) return url.origin;
  throw invalidArgument('Each of cors.origins must be a scheme and a host, such as "https://app.example"');
}

function originTest(origins: unknown, host: string): (origin: string) => boolean {
  if (origins === undefined) return (origin) => LOOPBACK_HOST.test(host) && LOOPBACK_ORIGIN.test(origin);
  if (origins === "*") return () => true;
  if (!Array.isArray(origins)) throw invalidArgument('cors.origins must be a list of origins, or "*"');
  const listed = new Set(origins.map(originOption));
  return (origin) => listed.has(origin);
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
