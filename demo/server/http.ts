/** Small helpers over node:http. */

import type { IncomingMessage, ServerResponse } from "node:http";
import { AbkeError } from "abke";

/** Answers a request. The routes are keyed by method and path, such as "GET /". */
export type Routes = Record<string, (request: IncomingMessage, response: ServerResponse) => void | Promise<void>>;

/** A refusal that is the client's doing. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** A blind issuance request for the demo's largest schema fits several times over. */
const MAX_BODY_BYTES = 256 * 1024;

export function send(response: ServerResponse, type: string, body: string | Uint8Array, status = 200): void {
  response.writeHead(status, { "Content-Type": type, "Content-Length": Buffer.byteLength(body) }).end(body);
}

export function sendJson(response: ServerResponse, value: unknown, status = 200): void {
  send(response, "application/json", JSON.stringify(value), status);
}

export function sendError(response: ServerResponse, error: unknown): void {
  const status = error instanceof HttpError ? error.status : isClientFault(error) ? 400 : 500;
  if (status === 500) console.error(error);
  if (response.headersSent) response.destroy();
  else sendJson(response, { message: status === 500 ? "The demo server failed" : (error as Error).message }, status);
}

function isClientFault(error: unknown): boolean {
  return error instanceof AbkeError && error.code !== "INTERNAL";
}

/** What comes past the limit is dropped as it arrives, so that the client can still read the refusal. */
export function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length <= MAX_BODY_BYTES) chunks.push(chunk);
      else reject(new HttpError(413, `A request may have ${MAX_BODY_BYTES} bytes at most`));
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    request.on("error", () => reject(new HttpError(400, "The request was cut short")));
  });
}

export async function readJson(request: IncomingMessage): Promise<Record<string, unknown>> {
  const text = (await readBody(request)).toString();
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw new HttpError(400, "The body must be JSON");
  }
}
