import type { IncomingMessage } from "node:http";
import { BYTES_TYPE } from "../../abe/outsourcing/protocol.js";
import { onAbort } from "../../engine/abort.js";
import { isBytes } from "../../engine/bytes.js";
import { AbkeError } from "../../engine/errors.js";
import type { ProxyLimits } from "./options.js";
import { Refusal, tooLarge } from "./refusals.js";

/** Reads a request's body, and refuses it as soon as it is known to pass its limit. */
export async function readBody(
  request: IncomingMessage & { body?: unknown },
  limits: ProxyLimits,
  limit: "keyBytes" | "headerBytes",
  signal: AbortSignal,
): Promise<Uint8Array> {
  const max = limits[limit];
  // A browser sends this type to another origin only after a CORS preflight, so no stray page can post a body.
  if (request.headers["content-type"] !== BYTES_TYPE) {
    throw new Refusal(415, "INVALID_ARGUMENT", `Content-Type must be ${BYTES_TYPE}`);
  }
  const parsed = isBytes(request.body) ? request.body : undefined;
  if (Number(parsed?.length ?? request.headers["content-length"]) > max) throw tooLarge(limit, max);
  if (parsed) return parsed;
  if (request.readableEnded) {
    throw new AbkeError("INTERNAL", "A body parser took the proxy's request. Mount the proxy before it");
  }

  return new Promise((resolve, reject) => {
    // One growing buffer, since a list of one-byte pieces would take far more memory than the limit.
    let body = Buffer.alloc(0);
    let length = 0;
    const stop = (reason: unknown): void => {
      request.off("data", append);
      body = Buffer.alloc(0);
      reject(reason);
    };
    const append = (piece: Buffer): void => {
      const needed = length + piece.length;
      if (needed > max) {
        stop(tooLarge(limit, max));
        return;
      }
      if (needed > body.length) body = Buffer.concat([body], Math.min(2 * needed, max));
      body.set(piece, length);
      length = needed;
    };
    request.on("data", append).once("end", () => resolve(body.subarray(0, length)));
    onAbort(signal, () => stop(signal.reason));
  });
}
