/** How the proxy says no. */

import type { IncomingMessage, ServerResponse } from "node:http";
import { MAX_REFUSAL_BYTES } from "../../abe/outsourcing/protocol.js";
import { AbkeError, type ErrorCode } from "../../engine/errors.js";

/** How long a refused body may go on arriving. To hang up at once could reset the connection under the refusal. */
const LINGER_MS = 2000;
const MAX_MESSAGE_LENGTH = 500;

/** An answer other than success. The client may read all of it. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: ErrorCode | "UNKNOWN_KEY";
  readonly missing: readonly string[] | undefined;

  constructor(status: number, code: Refusal["code"], message: string, missing?: readonly string[]) {
    super(message.slice(0, MAX_MESSAGE_LENGTH));
    this.status = status;
    this.code = code;
    this.missing = missing;
  }
}

/** The errors that a bad key, header or name causes. Any other is the proxy's own failure. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  MALFORMED: 400,
  INTEGRITY: 400,
  UNSUPPORTED_VERSION: 400,
  INVALID_ARGUMENT: 400,
  LIMIT_EXCEEDED: 413,
  NOT_SATISFIED: 422,
  WRONG_AUTHORITY: 422,
};

/** The refusal for an error that is the client's to know, or `undefined`. */
export function refusalFor(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (!(error instanceof AbkeError)) return undefined;
  const status = STATUSES[error.code];
  return status ? new Refusal(status, error.code, error.message, error.missing) : undefined;
}

export function busy(): Refusal {
  return new Refusal(503, "BUSY", "The proxy is full or closing. Try again shortly");
}

export function tooLarge(limit: string, max: number): Refusal {
  return new Refusal(413, "LIMIT_EXCEEDED", `Too many bytes: limits.${limit} is ${max}`);
}

export function refuse(request: IncomingMessage, response: ServerResponse, refusal: Refusal): void {
  // Once a file is under way, only a broken connection can tell the client that it is not whole.
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const { status, code, message, missing } = refusal;
  let body = JSON.stringify({ code, message, missing });
  if (Buffer.byteLength(body) > MAX_REFUSAL_BYTES) body = JSON.stringify({ code, message });
  if (status === 503) response.setHeader("retry-after", 1);
  response.writeHead(status, { "content-type": "application/json", "content-length": Buffer.byteLength(body) });
  response.end(body);

  if (request.complete) return;
  request.resume();
  const { socket } = request;
  setTimeout(() => request.complete || socket.destroy(), LINGER_MS).unref();
}
