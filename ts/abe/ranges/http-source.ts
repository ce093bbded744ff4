/** Reads parts of a file on any web server, with `Range`. */

import { onAbort } from "../../engine/abort.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { integerOption } from "../../engine/options.js";
import { codeOfStatus, DEFAULT_TIMEOUT_MS, headersOption, webAddress } from "../http.js";
import { Input } from "../stream/input.js";
import { changedSinceOpened, type Part, type ReadPart } from "./source.js";

/** The query is left out, since that of a signed URL is a secret. */
function shown({ origin, pathname }: URL): string {
  return origin + pathname;
}

function misbehaved(url: URL, fault: string): AbkeError {
  return new AbkeError("PEER_MISBEHAVED", `The server of ${shown(url)} ${fault}`);
}

function refusal(url: URL, { status, headers }: Response, offset: number): AbkeError {
  if (status === 416 && offset) return changedSinceOpened();
  if (status === 416 || (status === 200 && headers.get("content-length") === "0")) {
    return new AbkeError("MALFORMED", `The file at ${shown(url)} is empty`);
  }
  if (status === 200) return misbehaved(url, "ignores Range. Turn range requests on there, or use decryptStream");
  if (status === 404 || status === 410) return invalidArgument(`There is no file at ${shown(url)}`);
  // A browser shows a redirect as status 0.
  if (status === 0 || (status >= 300 && status < 400)) {
    const advice = "which abke does not follow with sourceHeaders. Give the final address";
    return new AbkeError("CONNECTION", `${shown(url)} is a redirect, ${advice}`);
  }
  return new AbkeError(codeOfStatus(status), `The server of ${shown(url)} answered with HTTP status ${status}`);
}

/** The length of the whole file, from an answer that must be the range asked for, or that clipped at the file's end. */
function sizeFrom(url: URL, { headers }: Response, offset: number, length: number): number {
  const range = headers.get("content-range");
  if (range === null) {
    throw misbehaved(url, "shows no Content-Range. On another origin, list it in Access-Control-Expose-Headers");
  }
  const [, first, last, total] = /^bytes (\d{1,15})-(\d{1,15})\/(\d{1,15})$/i.exec(range) ?? [];
  const size = Number(total);
  if (Number(first) === offset && offset < size && Number(last) === Math.min(offset + length, size) - 1) return size;
  throw misbehaved(url, "sent a Content-Range that is not the range asked for, with the file's size");
}

export function httpParts(address: string | URL, sourceHeaders: HeadersInit | undefined, timeout?: number): ReadPart {
  const url = webAddress(address);
  if (!url) {
    const advice = "Put tokens in sourceHeaders. For a file on disk, pass fs.openAsBlob(path)";
    throw invalidArgument(`openFile reads a string as an http or https address, with no password. ${advice}`);
  }
  const given = headersOption(sourceHeaders, "sourceHeaders");
  const patience = integerOption(timeout ?? DEFAULT_TIMEOUT_MS, "timeout", 1);
  // `fetch` would carry a token in a header of any name but Authorization to wherever a redirect leads.
  const redirect = given.keys().next().done ? "follow" : "manual";

  return async (offset, length, caller): Promise<Part> => {
    const aborter = new AbortController();
    const { signal } = aborter;
    const forgetCaller = onAbort(caller, () => aborter.abort(caller.reason));
    const expire = (): void =>
      aborter.abort(new AbkeError("TIMEOUT", `The server of ${shown(url)} was silent for ${patience} ms`));
    const failed = (cause: unknown): never => {
      signal.throwIfAborted();
      const advice = "Check that its server is running, and allows this origin";
      throw new AbkeError("CONNECTION", `The connection for ${shown(url)} failed. ${advice}`, { cause });
    };
    function timed<Result>(work: Promise<Result>): Promise<Result> {
      const timer = setTimeout(expire, patience);
      return work.catch(failed).finally(() => clearTimeout(timer));
    }

    const headers = new Headers(given);
    headers.set("range", `bytes=${offset}-${offset + length - 1}`);
    try {
      const response = await timed(fetch(url, { headers, signal, redirect, cache: "no-store" }));
      if (response.status !== 206) throw refusal(url, response, offset);
      const size = sizeFrom(url, response, offset, length);
      const reader = response.body?.getReader();
      const body = new Input(async () => reader && (await timed(reader.read())).value);
      const expected = Math.min(length, size - offset);
      const bytes = await body.read(expected);
      if (bytes.length === expected && (await body.atEnd())) return { bytes, size };
      throw misbehaved(url, "sent more or fewer bytes than its Content-Range says");
    } finally {
      forgetCaller();
      aborter.abort();
    }
  };
}
