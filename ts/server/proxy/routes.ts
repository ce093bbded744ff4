/** What the proxy does for a request that it has let in. */

import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { LRUCache } from "lru-cache";
import { readHeader } from "../../abe/file.js";
import { transformHeader } from "../../abe/header.js";
import { loadTransformKey, type TransformKey } from "../../abe/keys.js";
import { checkFileName } from "../../abe/outsourcing/file-name.js";
import { BYTES_TYPE, UNKNOWN_KEY_STATUS } from "../../abe/outsourcing/protocol.js";
import { type Input, inputOver } from "../../abe/stream/input.js";
import { type OpenSource, openSource } from "../../abe/stream/source.js";
import { onAbort } from "../../engine/abort.js";
import type { Bytes } from "../../engine/bytes.js";
import { AbkeError } from "../../engine/errors.js";
import { bytesOf } from "../../engine/stored.js";
import { readBody } from "./body.js";
import { Jobs } from "./jobs.js";
import type { ProxyAction, Settings } from "./options.js";
import { Refusal, tooLarge } from "./refusals.js";

/** One request in progress. */
export interface Call {
  request: IncomingMessage;
  response: ServerResponse;
  /** Aborts when the call is over, for whatever reason. */
  signal: AbortSignal;
  /** Restarts the timeout, so that a long download is cut off only when it stalls. */
  progressed(): void;
}

export function noRoute(): Refusal {
  return new Refusal(404, "INVALID_ARGUMENT", "This is an abke proxy, and it has no such route. Check its address");
}

function noFile(): Refusal {
  return new Refusal(404, "INVALID_ARGUMENT", "There is no file of that name");
}

/** `URLSearchParams` turns bytes that are not UTF-8 into U+FFFD, which would give many names to one file. */
function isEncodedUtf8(query: string): boolean {
  try {
    decodeURIComponent(query.replace(/%(?![0-9a-f]{2})/gi, "%25"));
    return /^[ -~]*$/.test(query);
  } catch {
    return false;
  }
}

function nameIn(query = ""): string {
  const names = new URLSearchParams(query).getAll("name");
  if (names.length === 1 && isEncodedUtf8(query)) return checkFileName(names[0]);
  throw new Refusal(400, "INVALID_ARGUMENT", "The query must give one name, as percent-encoded UTF-8");
}

/** `route` is what follows the keys' path. */
function actionOf(route: string, { request, response }: Call): ProxyAction {
  const [, keyId, suffix, query] = /^([0-9a-f]{16,128})(\/transform|\/file)?(?:\?(.*))?$/.exec(route) ?? [];
  if (!keyId) throw noRoute();
  const method = suffix === "/file" ? "GET" : suffix ? "POST" : "PUT";
  if (request.method !== method) {
    response.setHeader("allow", `${method}, OPTIONS`);
    throw new Refusal(405, "INVALID_ARGUMENT", `This route takes ${method}`);
  }
  if (method === "GET") return { action: "fetch", keyId, name: nameIn(query) };
  return { action: suffix ? "transform" : "upload", keyId };
}

/** Whatever a hook throws is for the operator, and never for the client. */
async function runHook<Result>(name: string, hook: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await hook();
  } catch (cause) {
    throw new AbkeError("INTERNAL", `The proxy's ${name} hook failed`, { cause });
  }
}

/** `createReadStream` and `readFile` say that there is no such file by failing. */
function isMissingFile(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR", "EISDIR", "ENAMETOOLONG"].includes(Object(Object(error).cause).code);
}

export class Routes {
  readonly #settings: Settings;
  readonly #keys: LRUCache<string, TransformKey>;
  readonly #jobs: Jobs;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#keys = new LRUCache({ maxSize: settings.limits.cacheBytes, sizeCalculation: (key) => bytesOf(key).length });
    this.#jobs = new Jobs(settings.workers, settings.limits.jobs);
  }

  async serve(route: string, call: Call): Promise<void> {
    const asked = actionOf(route, call);
    const { authorize } = this.#settings;
    if (authorize && (await runHook("authorize", () => authorize(call.request, { ...asked }))) !== true) {
      throw new Refusal(403, "DECLINED", "This request is not authorised");
    }
    call.signal.throwIfAborted();
    if (asked.action === "upload") return this.#upload(asked.keyId, call);
    if (asked.action !== "fetch") return this.#transform(asked.keyId, call);
    return this.#sendFile(this.#key(asked.keyId), asked.name, call).catch((error: unknown) => {
      throw isMissingFile(error) ? noFile() : error;
    });
  }

  close(): Promise<void> {
    return this.#jobs.close();
  }

  #key(id: string): TransformKey {
    const key = this.#keys.get(id);
    if (key) return key;
    throw new Refusal(UNKNOWN_KEY_STATUS, "UNKNOWN_KEY", "Upload the transform key, then ask again");
  }

  async #upload(id: string, { request, response, signal }: Call): Promise<void> {
    const body = await readBody(request, this.#settings.limits, "keyBytes", signal);
    const key = await this.#jobs.run((runner) => loadTransformKey(body, signal, runner), signal);
    if (key.id !== id) throw new Refusal(400, "INVALID_ARGUMENT", "The id in the path is not this key's");
    this.#keys.set(id, key);
    // The cache's own `max` would allocate a slot for each of `cachedKeys` at the start, which may be billions.
    if (this.#keys.size > this.#settings.limits.cachedKeys) this.#keys.pop();
    signal.throwIfAborted();
    response.writeHead(204).end();
  }

  async #transform(id: string, { request, response, signal }: Call): Promise<void> {
    // The body is read before the key is looked up, since a browser reads no answer until it has sent everything.
    const body = inputOver(await readBody(request, this.#settings.limits, "headerBytes", signal));
    const header = await this.#readHeader(body);
    if (!(await body.atEnd())) throw new Refusal(400, "MALFORMED", "Send the header alone, without the payload");
    const short = await this.#shorten(this.#key(id), header, signal);
    response.writeHead(200, { "content-type": BYTES_TYPE, "content-length": short.length }).end(short);
  }

  async #sendFile(key: TransformKey, name: string, { request, response, signal, progressed }: Call): Promise<void> {
    const { files } = this.#settings;
    const file = await runHook("files", async (): Promise<OpenSource | undefined> => {
      const found = await files?.(name, request);
      return found ? openSource(found, "The file") : undefined;
    });
    if (!file) throw noFile();
    onAbort(signal, file.close);

    let piece: Bytes | undefined = await this.#shorten(key, await this.#readHeader(file.input), signal);
    response.writeHead(200, { "content-type": BYTES_TYPE });
    for (; piece; piece = await file.input.readSome()) {
      signal.throwIfAborted();
      progressed();
      if (!response.write(piece)) await once(response, "drain", { signal });
    }
    signal.throwIfAborted();
    response.end();
  }

  #readHeader(input: Input): Promise<Bytes> {
    const { headerBytes } = this.#settings.limits;
    return readHeader(input, ["Ciphertext"], (length) => {
      if (length > headerBytes) throw tooLarge("headerBytes", headerBytes);
    });
  }

  async #shorten(key: TransformKey, header: Bytes, signal: AbortSignal): Promise<Bytes> {
    const short = await this.#jobs.run((runner) => transformHeader(key, header, signal, runner), signal);
    signal.throwIfAborted();
    return short;
  }
}
