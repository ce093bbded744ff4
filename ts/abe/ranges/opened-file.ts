/** The work of `openFile`, which a page loads only if it calls that. */

import type { Bytes } from "../../engine/bytes.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { integerOption } from "../../engine/options.js";
import { startsArmoured } from "../armour.js";
import { type AbortOptions, onlySignal, readBinaryHeader } from "../file.js";
import type { Opener } from "../opener.js";
import { NONCE_BYTES, readNonce } from "../payload.js";
import { Input } from "../stream/input.js";
import { type Producer, produceStream, produceWhole } from "../stream/job.js";
import { Chunks } from "./chunks.js";
import { httpParts } from "./http-source.js";
import { changedSinceOpened, localParts, type ReadPart } from "./source.js";

/** The first read of a file. Most headers fit in it, and a longer one takes one more. */
const FIRST_READ_BYTES = 16 * 1024;

const ARMOUR_HAS_NO_OFFSETS = "openFile cannot read parts of an armoured file. Use decrypt, or store it without armor";

/**
 * An encrypted file whose content can be read at any offset. Reads may overlap in time, and there is nothing to close.
 *
 * @example
 * const file = await openFile(key, blob);
 * const tail = await file.read(file.size - 100, 100);
 */
export interface OpenedFile {
  /** The length of the content, in bytes. It is authenticated. */
  readonly size: number;
  /**
   * Gives these bytes of the content, or fewer where it ends. All are authenticated, or none is given.
   *
   * @example
   * const frame = await file.read(512 * 1024, 64 * 1024);
   * @throws `INTEGRITY` if the file is damaged there, or has changed; the errors of `openFile` for its source
   */
  read(offset: number, length: number, options?: AbortOptions): Promise<Uint8Array<ArrayBuffer>>;
  /**
   * `read` for a range of any length, in constant memory. The range is whole only if the stream ends without an error.
   *
   * @example
   * return new Response(file.stream(0, file.size));
   * @throws `INVALID_ARGUMENT` at once for a bad range or option. The errors of `read` come through the stream
   */
  stream(offset: number, length: number, options?: AbortOptions): ReadableStream<Uint8Array<ArrayBuffer>>;
}

async function openChunks(readPart: ReadPart, keys: Opener, aad: Bytes, signal: AbortSignal): Promise<Chunks> {
  const { bytes: start, size } = await readPart(0, FIRST_READ_BYTES, signal);
  if (startsArmoured(start)) throw new AbkeError("MALFORMED", ARMOUR_HAS_NO_OFFSETS);

  let [offset, headerBytes] = [0, 0];
  const input = new Input(async () => {
    if (offset >= size) return undefined;
    const part = offset ? await readPart(offset, Math.max(headerBytes - offset, 0) + NONCE_BYTES, signal) : undefined;
    if (part && part.size !== size) throw changedSinceOpened();
    const bytes = part?.bytes ?? start;
    offset += bytes.length;
    return bytes;
  });
  const header = await readBinaryHeader(input, keys.kinds, (length) => {
    headerBytes = length;
  });
  const { key } = await readNonce(await keys.open(header, signal), aad, input);
  const chunks = new Chunks(readPart, key, header.length, size);
  await chunks.authenticateSize(signal);
  return chunks;
}

function fileOver(chunks: Chunks): OpenedFile {
  const { size } = chunks;
  function range(offset: number, length: number): Producer {
    integerOption(offset, "offset", 0, Number.MAX_SAFE_INTEGER);
    integerOption(length, "length", 0, Number.MAX_SAFE_INTEGER);
    return (write, signal) => chunks.copy(offset, Math.min(offset + length, size), write, signal);
  }
  return Object.freeze<OpenedFile>({
    size,
    read: async (offset, length, options) => produceWhole(range(offset, length), onlySignal(options, "read")),
    stream: (offset, length, options) => produceStream(range(offset, length), onlySignal(options, "stream")),
  });
}

/** Checked options. The last two are for a URL. */
export interface Opening {
  keys: Opener;
  aad: Bytes;
  signal: AbortSignal;
  sourceHeaders: HeadersInit | undefined;
  timeout: number | undefined;
}

export async function openSourceInParts(source: unknown, opening: Opening): Promise<OpenedFile> {
  const { keys, aad, signal, sourceHeaders, timeout } = opening;
  // In a page, any text is a relative URL, and the whole file would be sent to the server as a path.
  if (typeof source === "string" && source.includes("-----BEGIN")) throw invalidArgument(ARMOUR_HAS_NO_OFFSETS);
  const isUrl = typeof source === "string" || source instanceof URL;
  const readPart = isUrl ? httpParts(source, sourceHeaders, timeout) : localParts(source);
  signal.throwIfAborted();
  return fileOver(await openChunks(readPart, keys, aad, signal));
}
