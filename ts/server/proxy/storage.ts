/** A `files` hook over any web storage: a bucket, a CDN or a folder on a web server. */

import { headersOption, webAddress } from "../../abe/http.js";
import { invalidArgument } from "../../engine/errors.js";
import { checkOptions } from "../../engine/options.js";

/**
 * Web storage for a proxy to stand in front of. Its address alone will do, if it needs no headers.
 *
 * @example
 * await createProxy({ files: { url: "https://bucket.example/records/", headers: { authorization } } });
 */
export interface WebStorage {
  /** The address of the folder that holds the files. A query, such as a signature, goes with every request. */
  url: string | URL;
  /** Sent with each request to the storage. No header of the proxy's caller is. */
  headers?: HeadersInit | undefined;
}

type FindFile = (
  name: string,
  request: unknown,
  signal: AbortSignal,
) => Promise<ReadableStream | Uint8Array | undefined>;

export function filesInStorage(storage: unknown): FindFile {
  const isRecord = typeof storage === "object" && storage !== null && !(storage instanceof URL);
  const given = isRecord ? checkOptions(storage as WebStorage, "files", ["url", "headers"]) : { url: storage };
  const base = webAddress(given.url);
  if (!base) throw invalidArgument("files must be a function, or an http or https address with no password");
  const headers = headersOption((given as WebStorage).headers, "files.headers");

  return async (name, _request, signal) => {
    // The proxy has refused every name that could climb, so escaping each part keeps the address under `base`.
    const url = new URL(base);
    url.pathname = `${base.pathname.replace(/\/$/, "")}/${name.split("/").map(encodeURIComponent).join("/")}`;
    // A redirect could lead the proxy, and the storage's token, to any host that it can reach.
    const response = await fetch(url, { headers, signal, redirect: "manual" }).catch((cause: Error) => {
      throw new Error(`The storage at ${base.origin} cannot be reached`, { cause });
    });
    if (response.status === 200) return response.body ?? new Uint8Array();
    await response.body?.cancel();
    if (response.status === 404 || response.status === 410) return undefined;
    throw new Error(`The storage at ${base.origin} answered with HTTP status ${response.status}`);
  };
}
