/** A client of `createProxy`. It trusts the proxy with the transform key, and with nothing else. */

import { onAbort, unlessAborted } from "../../engine/abort.js";
import type { Bytes } from "../../engine/bytes.js";
import { AbkeError, invalidArgument } from "../../engine/errors.js";
import { integerOption } from "../../engine/options.js";
import { bytesOf } from "../../engine/stored.js";
import { readBinaryHeader } from "../file.js";
import { DEFAULT_TIMEOUT_MS, headersOption, webAddress } from "../http.js";
import { type RetrievalKey, TransformKey } from "../keys.js";
import { Input } from "../stream/input.js";
import type { Transformer } from "./open.js";
import {
  AUTHORITIES_PARAMETER,
  BYTES_TYPE,
  KEYS_PATH,
  MAX_REFUSAL_BYTES,
  ROOT_PATH,
  UNKNOWN_KEY_STATUS,
} from "./protocol.js";
import { refusalError } from "./refusal.js";

const MAX_UPLOADS = 3;

/** How to talk to a proxy over HTTP. */
export interface HttpProxyOptions {
  /** How long to wait for the proxy's answer, in milliseconds. The default is 30,000. */
  timeout?: number | undefined;
  /** Sent with each request to the proxy, as in `{ authorization: "Bearer …" }`. */
  headers?: HeadersInit | undefined;
}

interface Settings {
  base: string;
  timeout: number;
  headers: Headers;
}

/** A transform key to upload, or retrieval keys whose other halves the proxy holds. */
type Asker = TransformKey | readonly RetrievalKey[];

interface Answer {
  status: number;
  body: Input;
}

function baseOption(proxy: unknown): string {
  const url = webAddress(proxy);
  if (url && !url.search) return url.origin + url.pathname.replace(/\/$/, "");
  throw invalidArgument("proxy must be an http or https address, with no password or query. Put tokens in headers");
}

/** The latest upload of each key to each proxy, so that calls which miss together upload once. */
const uploads = /* @__PURE__ */ new WeakMap<TransformKey, Map<string, Promise<void>>>();

/** The requests of one call. They end together. */
class Conversation {
  readonly #settings: Settings;
  readonly #aborter = new AbortController();
  readonly #forgetCaller: () => void;

  constructor(settings: Settings, signal: AbortSignal) {
    this.#settings = settings;
    this.#forgetCaller = onAbort(signal, () => this.#aborter.abort(signal.reason));
  }

  /** Gives `work` the whole timeout. */
  async timed<T>(work: Promise<T>): Promise<T> {
    const { timeout } = this.#settings;
    const expire = (): void =>
      this.#aborter.abort(new AbkeError("TIMEOUT", `The proxy did not answer within ${timeout} ms`));
    const timer = setTimeout(expire, timeout);
    try {
      return await unlessAborted(work, this.#aborter.signal);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Resolves to the answer's body. `query` is already encoded. */
  async ask(asker: Asker, method: string, route: string, query: string[], body?: Bytes): Promise<Input> {
    const path = (start: string, parts: string[]): string =>
      start + route + (parts.length ? `?${parts.join("&")}` : "");
    if (asker instanceof TransformKey)
      return this.#askByKey(asker, method, path(`${KEYS_PATH}${asker.id}/`, query), body);
    const named = `${AUTHORITIES_PARAMETER}=${[...new Set(asker.map(({ authority }) => authority))].join(",")}`;
    const answer = await this.#request(method, path(ROOT_PATH, [...query, named]), body);
    if (answer.status === 200) return answer.body;
    throw refusalError(answer.status, await answer.body.read(MAX_REFUSAL_BYTES));
  }

  /** Uploads the key whenever the proxy lacks it. */
  async #askByKey(key: TransformKey, method: string, path: string, body?: Bytes): Promise<Input> {
    const latest = uploads.get(key) ?? new Map<string, Promise<void>>();
    uploads.set(key, latest);
    const { base } = this.#settings;

    for (let uploaded = 0; ; uploaded++) {
      const before = latest.get(base);
      await before?.catch(() => {});
      const answer = await this.#request(method, path, body);
      if (answer.status === 200) return answer.body;
      const refusal = await answer.body.read(MAX_REFUSAL_BYTES);
      if (answer.status !== UNKNOWN_KEY_STATUS) throw refusalError(answer.status, refusal);
      if (uploaded === MAX_UPLOADS) throw new AbkeError("BUSY", "The proxy keeps dropping the key. Try again later");

      const upload = (): Promise<void> => {
        const started = this.#upload(key);
        latest.set(base, started);
        return started;
      };
      // Another call's upload may fail for reasons of its own, such as its signal.
      await (latest.get(base) === before ? upload() : latest.get(base)?.catch(upload));
    }
  }

  end(): void {
    this.#forgetCaller();
    this.#aborter.abort();
  }

  async #upload(key: TransformKey): Promise<void> {
    const { status, body } = await this.#request("PUT", KEYS_PATH + key.id, bytesOf(key));
    if (status !== 204) throw refusalError(status, await body.read(MAX_REFUSAL_BYTES));
  }

  async #request(method: string, path: string, body?: Bytes): Promise<Answer> {
    const { base } = this.#settings;
    const { signal } = this.#aborter;
    const failed = (cause: unknown): never => {
      signal.throwIfAborted();
      const message = `The connection to the proxy at ${base} failed. Check that it is running, and allows this origin`;
      throw new AbkeError("CONNECTION", message, { cause });
    };
    const headers = new Headers(this.#settings.headers);
    if (body) headers.set("content-type", BYTES_TYPE);

    const response = await fetch(base + path, { method, headers, body, signal, redirect: "manual" }).catch(failed);
    const reader = response.body?.getReader();
    return { status: response.status, body: new Input(async () => (await reader?.read().catch(failed))?.value) };
  }
}

function misbehaved(): AbkeError {
  return new AbkeError("PEER_MISBEHAVED", "The proxy's answer is not a short header. Check its address");
}

function readShortHeader(body: Input): Promise<Bytes> {
  return readBinaryHeader(body, ["ShortCiphertext"]).catch((error: AbkeError) => {
    throw ["MALFORMED", "LIMIT_EXCEEDED", "UNSUPPORTED_VERSION"].includes(error.code) ? misbehaved() : error;
  });
}

export class HttpProxy implements Transformer {
  readonly #settings: Settings;

  constructor(url: unknown, { timeout = DEFAULT_TIMEOUT_MS, headers }: HttpProxyOptions) {
    this.#settings = {
      base: baseOption(url),
      timeout: integerOption(timeout, "timeout", 1),
      headers: headersOption(headers, "headers"),
    };
  }

  async transform(asker: Asker, header: Bytes, signal: AbortSignal): Promise<Bytes> {
    const conversation = new Conversation(this.#settings, signal);
    const exchange = async (): Promise<Bytes> => {
      const body = await conversation.ask(asker, "POST", "transform", [], header);
      const short = await readShortHeader(body);
      if (!(await body.atEnd())) throw misbehaved();
      return short;
    };
    try {
      return await conversation.timed(exchange());
    } finally {
      conversation.end();
    }
  }

  /** Lends a stored file to `use`. After the short header, the timeout applies to each wait for more. */
  async fetchFile(
    asker: Asker,
    name: string,
    signal: AbortSignal,
    use: (short: Bytes, payload: Input) => Promise<void>,
  ): Promise<void> {
    const conversation = new Conversation(this.#settings, signal);
    const begin = async (): Promise<[Bytes, Input]> => {
      const body = await conversation.ask(asker, "GET", "file", [`name=${encodeURIComponent(name)}`]);
      return [await readShortHeader(body), body];
    };
    try {
      const [short, body] = await conversation.timed(begin());
      await use(short, new Input(() => conversation.timed(body.readSome())));
    } finally {
      conversation.end();
    }
  }
}
