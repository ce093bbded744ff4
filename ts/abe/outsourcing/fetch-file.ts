import { signalOption } from "../../engine/abort.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { checkOptions, integerOption } from "../../engine/options.js";
import type { AadOptions } from "../encrypt.js";
import { aadOption } from "../file.js";
import { finishHeader } from "../header.js";
import { firstThatFits, keyList } from "../key-list.js";
import { type OutsourcedKey, RetrievalKey, type SecretKey, type TransformKey } from "../keys.js";
import { openPayload, payloadLength } from "../payload.js";
import { Input } from "../stream/input.js";
import { type Producer, produceStream, produceWhole } from "../stream/job.js";
import { checkFileName } from "./file-name.js";
import { HttpProxy, type HttpProxyOptions } from "./http-proxy.js";
import { halvesOf } from "./open.js";

const DEFAULT_WHOLE_BYTES = 256 * 1024 * 1024;

/**
 * The options of `fetchFile` and `fetchFileStream`.
 *
 * @example
 * await fetchFile(key, "records/7", { proxy, aad: "records/7", maxBytes: 1_000_000 });
 */
export interface FetchFileOptions extends AadOptions, HttpProxyOptions {
  /** The address of a proxy that has the `files` option. */
  proxy: string | URL;
  /** The most content to accept. The default is 256 MiB for `fetchFile`, and no limit for `fetchFileStream`. */
  maxBytes?: number | undefined;
}

type Key = SecretKey | OutsourcedKey | RetrievalKey;
type Keys = Key | readonly Key[];

function fetching(keys: Keys, name: string, options: FetchFileOptions, subject: string, bound: number): Producer {
  const known = ["proxy", "aad", "maxBytes", "timeout", "headers", "signal"] as const;
  const { proxy, aad, maxBytes = bound, timeout, headers } = checkOptions(options, subject, known);
  const client = new HttpProxy(proxy, { timeout, headers });
  const context = aadOption(aad);
  checkFileName(name);
  integerOption(maxBytes, "maxBytes", 0, Number.MAX_SAFE_INTEGER);
  const list = keyList(keys);
  const mediated = list.filter((key) => key instanceof RetrievalKey);
  if (mediated.length && mediated.length < list.length) {
    throw invalidArgument("A proxy holds mediated keys or takes uploads, so list only RetrievalKeys, or none");
  }

  return (write, signal) => {
    const fetchAs = (asker: TransformKey | RetrievalKey[], finishers: RetrievalKey[]): Promise<void> =>
      client.fetchFile(asker, name, signal, async (short, payload) => {
        const fileKey = await finishHeader(finishers, short, undefined, signal);
        await openPayload(fileKey, context, bounded(payload, maxBytes), write);
      });
    if (mediated.length) return fetchAs(mediated, mediated);
    return firstThatFits(list, async (key) => {
      const { transformKey, retrievalKey } = await halvesOf(key, signal);
      await fetchAs(transformKey, [retrievalKey]);
    });
  };
}

function bounded(payload: Input, maxBytes: number): Input {
  let left = payloadLength(maxBytes);
  return new Input(async () => {
    const piece = await payload.readSome();
    left -= piece?.length ?? 0;
    if (left < 0) throw new AbkeError("LIMIT_EXCEEDED", `The file is larger than maxBytes, which is ${maxBytes}`);
    return piece;
  });
}

/**
 * Fetches a file from a proxy that sits beside the storage, and opens it. One request brings the short header and
 * the payload. Only `aad` ties the answer to the file that was meant, so encrypt each file with its name as `aad`.
 *
 * @example
 * const bytes = await fetchFile(key, "records/7", { proxy: "https://files.example", aad: "records/7" });
 * @throws {AbkeError} Those of `decrypt` with a proxy, `INVALID_ARGUMENT` if there is no such file, and
 * `LIMIT_EXCEEDED` past `maxBytes`
 */
export async function fetchFile(key: Keys, name: string, options: FetchFileOptions): Promise<Uint8Array<ArrayBuffer>> {
  return produceWhole(fetching(key, name, options, "fetchFile", DEFAULT_WHOLE_BYTES), signalOption(options.signal));
}

/**
 * `fetchFile` for a file of any length, in constant memory. Read the stream to its end, or cancel it.
 *
 * @example
 * await fetchFileStream(key, "scans/7", { proxy: "https://files.example", aad: "scans/7" }).pipeTo(destination);
 * @throws {AbkeError} `INVALID_ARGUMENT` at once for a bad option. The errors of `fetchFile` come through the stream.
 */
export function fetchFileStream(
  key: Keys,
  name: string,
  options: FetchFileOptions,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  const producer = fetching(key, name, options, "fetchFileStream", Number.MAX_SAFE_INTEGER);
  return produceStream(producer, signalOption(options.signal));
}
