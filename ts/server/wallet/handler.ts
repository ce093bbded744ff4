import type { IncomingMessage, ServerResponse } from "node:http";
import { extname } from "node:path";
import { refuseOptions } from "../../engine/options.js";
import { HEADERS, INDEX, SERVICE_WORKER, WORKER_CACHING, walletFiles } from "./files.js";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/**
 * A request handler that serves the wallet, with its security headers. Give it a host of its own: any other page on
 * that origin could read the credentials.
 *
 * @example
 * http.createServer(walletHandler()).listen(8082, "127.0.0.1");
 * @throws `INVALID_ARGUMENT` for any option; `UNSUPPORTED_PLATFORM` in a bundle, which lacks the wallet's files
 */
export function walletHandler(): (request: IncomingMessage, response: ServerResponse) => void {
  refuseOptions(arguments[0], "walletHandler");
  const files = walletFiles();
  return ({ method, url = "/" }, response) => {
    const name = url.replace(/^\/|\?.*/gs, "") || INDEX;
    const content = files.get(name);
    if (method !== "GET" && method !== "HEAD") {
      response.writeHead(405, { ...HEADERS, Allow: "GET, HEAD" }).end();
    } else if (!content) {
      response.writeHead(404, { ...HEADERS, "Content-Type": "text/plain" }).end("The wallet has no such file\n");
    } else {
      const caching = name === SERVICE_WORKER ? WORKER_CACHING : "no-cache";
      const about = {
        "Content-Type": TYPES[extname(name)],
        "Content-Length": content.length,
        "Cache-Control": caching,
      };
      response.writeHead(200, { ...HEADERS, ...about }).end(content);
    }
  };
}
