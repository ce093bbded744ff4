import { abortError, signalOption, unlessAborted } from "../../engine/abort.js";
import { download } from "../../engine/download.js";
import { invalidArgument } from "../../engine/errors.js";
import { checkOptions } from "../../engine/options.js";
import type { DecryptOptions } from "../decrypt.js";
import { aadOption } from "../file.js";
import { type DecryptionKeys, opener, PROXY_OPTIONS } from "../opener.js";
import type { OpenedFile } from "./opened-file.js";
import type { RangeSource } from "./source.js";

/**
 * The options of `openFile`. Its `signal` stops the opening, and each read takes one of its own. `timeout` also bounds
 * each wait for a URL's server.
 *
 * @example
 * await openFile(key, "https://files.example/scans/7", { aad: "scans/7", sourceHeaders: { authorization } });
 */
export interface OpenFileOptions extends DecryptOptions {
  /** Sent with each request for a URL. `headers` go to the proxy alone. */
  sourceHeaders?: HeadersInit | undefined;
}

/**
 * Opens a file to read parts of it, without fetching the rest. A string is a URL, whose server must answer `Range`.
 * It reads the header and the last chunk, and each later read takes only the 64 KiB chunks that it touches.
 *
 * @example
 * const file = await openFile(key, "https://files.example/scans/7", { aad: "scans/7" });
 * const middle = await file.read(Math.floor(file.size / 2), 65_536);
 * @throws {AbkeError} Those of `decrypt`, and `MALFORMED` for armour. For a URL, also `PEER_MISBEHAVED` if its server
 * ignores `Range`, `INVALID_ARGUMENT` if there is no such file, `DECLINED`, `BUSY`, `TIMEOUT` and `CONNECTION`.
 */
export async function openFile(
  key: DecryptionKeys,
  source: Uint8Array | Blob | string | URL | RangeSource,
  options?: OpenFileOptions,
): Promise<OpenedFile> {
  const given = checkOptions(options, "openFile", ["aad", "signal", "sourceHeaders", ...PROXY_OPTIONS]);
  const { sourceHeaders, timeout, proxy } = given;
  const isUrl = typeof source === "string" || source instanceof URL;
  if (!isUrl && sourceHeaders !== undefined) throw invalidArgument("sourceHeaders apply only to a URL");
  const isOnlyServer = isUrl && typeof proxy !== "string" && !(proxy instanceof URL);
  if (isOnlyServer && given.headers !== undefined) {
    throw invalidArgument("headers go only to a proxy's address. For the URL of the file, use sourceHeaders");
  }
  const keys = opener(key, { ...given, timeout: isOnlyServer ? undefined : timeout });
  const aad = aadOption(given.aad);
  const signal = signalOption(given.signal) ?? new AbortController().signal;
  const opening = download(() => import("./opened-file.js"), "openSourceInParts", "the code of openFile").then((open) =>
    open(source, { keys, aad, signal, sourceHeaders, timeout }),
  );
  return unlessAborted(opening, signal).catch((error: unknown) => {
    throw signal.aborted ? abortError(signal) : error;
  });
}
