/** Encrypted files that can be read at any offset. */

import { type Bytes, isBytes } from "../../engine/bytes.js";
import { AbkeError, asAbkeError, invalidArgument } from "../../engine/errors.js";
import { integerOption } from "../../engine/options.js";

/**
 * Any storage that `openFile` can read parts of.
 *
 * @example
 * const handle = await open("scan.abe");
 * const file = await openFile(key, {
 *   size: (await handle.stat()).size,
 *   async read(offset, length) {
 *     const { buffer, bytesRead } = await handle.read(new Uint8Array(length), 0, length, offset);
 *     return buffer.subarray(0, bytesRead);
 *   },
 * });
 */
export interface RangeSource {
  /** The length of the encrypted file, in bytes. */
  readonly size: number;
  /** Gives exactly these bytes. It is never asked for any past `size`. */
  read(offset: number, length: number): Uint8Array | Promise<Uint8Array>;
}

/** A private copy of some bytes, which are fewer than were asked for only at the file's end, and the file's length. */
export interface Part {
  bytes: Bytes;
  size: number;
}

export type ReadPart = (offset: number, length: number, signal: AbortSignal) => Promise<Part>;

export function changedSinceOpened(cause?: unknown): AbkeError {
  return new AbkeError("INTEGRITY", "The file was cut short or changed while it was open. Open it again", { cause });
}

function blobSource(blob: Blob): RangeSource {
  // A browser refuses to read a File that has changed on the disk since it was chosen.
  const failed = (error: Error): Promise<never> =>
    Promise.reject(error.name === "NotReadableError" ? changedSinceOpened(error) : error);
  return {
    size: blob.size,
    read: async (offset, length) => {
      const part = blob.slice(offset, offset + length);
      return new Uint8Array(await part.arrayBuffer().catch(failed));
    },
  };
}

function rangeSourceOf(source: unknown): RangeSource {
  if (isBytes(source)) return { size: source.length, read: (at, length) => source.subarray(at, at + length) };
  const { read, slice, arrayBuffer, size } = Object(source);
  if (typeof slice === "function" && typeof arrayBuffer === "function") return blobSource(source as Blob);
  if (typeof read === "function" && size !== undefined) return source as RangeSource;
  throw invalidArgument(
    "openFile reads a Uint8Array, a Blob, a URL or { size, read }. For a stream, use decryptStream",
  );
}

/** Reads bytes, a `Blob` or a caller's `RangeSource`. */
export function localParts(given: unknown): ReadPart {
  const source = rangeSourceOf(given);
  const size = integerOption(source.size, "The source's size", 0, Number.MAX_SAFE_INTEGER);
  return async (offset, length) => {
    const expected = Math.min(length, size - offset);
    let bytes: unknown;
    try {
      bytes = expected > 0 ? await source.read(offset, expected) : new Uint8Array();
    } catch (error) {
      throw asAbkeError(error, "CONNECTION", "The encrypted file could not be read");
    }
    if (!isBytes(bytes) || bytes.length > expected) {
      throw invalidArgument("The source's read(offset, length) must give a Uint8Array of that length");
    }
    if (bytes.length < expected) throw changedSinceOpened();
    return { bytes: new Uint8Array(bytes), size };
  };
}
