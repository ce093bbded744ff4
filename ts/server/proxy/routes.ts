/** What the proxy does for a request that it has let in. */

import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { LRUCache } from "lru-cache";
import { readBinaryHeader, readHeader } from "../../abe/file.js";
import { transformHeader } from "../../abe/header.js";
import { loadTransformKey, type TransformKey } from "../../abe/keys.js";
import { BYTES_TYPE, UNKNOWN_KEY_STATUS } from "../../abe/outsourcing/protocol.js";
import { inputOver } from "../../abe/stream/input.js";
import { type OpenSource, openSource } from "../../abe/stream/source.js";
import { onAbort } from "../../engine/abort.js";
import type { Bytes } from "../../engine/bytes.js";
import { AbkeError } from "../../engine/errors.js";
import { bytesOf } from "../../engine/stored.js";
import { readBody } from "./body.js";
import { Jobs } from "./jobs.js";
import { authoritiesIn, grantedKeys, shortenWithAny } from "./mediation.js";
import type { Settings } from "./options.js";
import { Refusal, tooLarge } from "./refusals.js";
import { actionOf } from "./requests.js";

/** One request in progress. */
export interface Call {
  request: IncomingMessage;
  response: ServerResponse;
  /** Aborts when the call is over, for whatever reason. */
  signal: AbortSignal;
  /** Restarts the timeout, so that a long download is cut off only when it stalls. */
  progressed(): void;
}

/** Turns a long header into a short one, with the caller's key. */
type Shortener = (header: Bytes) => Promise<Bytes>;

function noFile(): Refusal {
  return new Refusal(404, "INVALID_ARGUMENT", "There is no file of that name");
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
    const { authorize, transformKeys } = this.#settings;
    const { asked, query } = actionOf(route, call, transformKeys !== undefined);
    if (authorize && (await runHook("authorize", () => authorize(call.request, { ...asked }))) !== true) {
      throw new Refusal(403, "DECLINED", "This request is not authorised");
    }
    call.signal.throwIfAborted();
    if (asked.action === "upload") return this.#upload(asked.keyId, call);
    const findKey = (): Promise<Shortener> => this.#shortener(asked.keyId, query, call);
    if (asked.action !== "fetch") return this.#transform(findKey, call);
    return this.#sendFile(await findKey(), asked.name, call).catch((error: unknown) => {
      throw isMissingFile(error) ? noFile() : error;
    });
  }

  close(): Promise<void> {
    return this.#jobs.close();
  }

  /** Nothing that the hook gives is kept, so a key that it stops giving is gone with the next request. */
  async #shortener(id: string, query: string, { request, signal }: Call): Promise<Shortener> {
    const { transformKeys } = this.#settings;
    if (transformKeys) {
      const named = authoritiesIn(query);
      const granted = grantedKeys(await runHook("transformKeys", () => transformKeys(request)));
      signal.throwIfAborted();
      return (header) => shortenWithAny(granted, named, header, (key) => this.#shorten(key, header, signal));
    }
    const key = this.#keys.get(id);
    if (key) return (header) => this.#shorten(key, header, signal);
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

  async #transform(findKey: () => Promise<Shortener>, { request, response, signal }: Call): Promise<void> {
    // The body is read before the key is looked up, since a browser reads no answer until it has sent everything.
    // And a caller who holds a body back cannot outlast the withdrawal of a mediated key.
    const body = inputOver(await readBody(request, this.#settings.limits, "headerBytes", signal));
    const header = await readBinaryHeader(body, ["Ciphertext"], this.#checkLength);
    if (!(await body.atEnd())) throw new Refusal(400, "MALFORMED", "Send the header alone, without the payload");
    const shorten = await findKey();
    const short = await shorten(header);
    response.writeHead(200, { "content-type": BYTES_TYPE, "content-length": short.length }).end(short);
  }

  async #sendFile(shorten: Shortener, name: string, { request, response, signal, progressed }: Call): Promise<void> {
    const { files } = this.#settings;
    const file = await runHook("files", async (): Promise<OpenSource | undefined> => {
      const found = await files?.(name, request, signal);
      return found ? openSource(found, "The file") : undefined;
    });
    if (!file) throw noFile();
    onAbort(signal, file.close);

    let piece: Bytes | undefined = await shorten(await readHeader(file.input, ["Ciphertext"], this.#checkLength));
    response.writeHead(200, { "content-type": BYTES_TYPE });
    for (; piece; piece = await file.input.readSome()) {
      signal.throwIfAborted();
      progressed();
      if (!response.write(piece)) await once(response, "drain", { signal });
    }
    signal.throwIfAborted();
    response.end();
  }

  readonly #checkLength = (length: number): void => {
    const { headerBytes } = this.#settings.limits;
    if (length > headerBytes) throw tooLarge("headerBytes", headerBytes);
  };

  async #shorten(key: TransformKey, header: Bytes, signal: AbortSignal): Promise<Bytes> {
    const short = await this.#jobs.run((runner) => transformHeader(key, header, signal, runner), signal);
    signal.throwIfAborted();
    return short;
  }
}
