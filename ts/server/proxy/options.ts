import type { IncomingMessage } from "node:http";
import type { TransformKey } from "../../abe/keys.js";
import type { ByteSource } from "../../abe/stream/source.js";
import { type AbkeError, invalidArgument } from "../../engine/errors.js";
import { limitsOption } from "../../engine/limits-option.js";
import { checkFunction, checkOptions } from "../../engine/options.js";
import { addressOptions, type ListenAddress } from "../listen.js";
import { workersOption } from "../worker-pool.js";
import { Cors, type CorsOptions } from "./cors.js";
import { filesInStorage, type WebStorage } from "./storage.js";

/**
 * Bounds on what strangers can make a proxy do.
 *
 * @example
 * await createProxy({ port: 8081, limits: { cachedKeys: 100 } });
 */
export interface ProxyLimits {
  /** The size of one transform key, which is also at most `cacheBytes`. The default is 2 MiB. */
  keyBytes: number;
  /** The size of one header. The default is 1 MiB. */
  headerBytes: number;
  /** How many transform keys are kept. The least recently used goes first. The default is 10,000. */
  cachedKeys: number;
  /** The size of all kept keys together. The default is 64 MiB. */
  cacheBytes: number;
  /** Requests in progress, downloads included. The default is 256. */
  requests: number;
  /** Computations that are running or waiting. The default is 128. */
  jobs: number;
  /** Open connections, when the proxy has its own port. The default is 2,048. */
  connections: number;
  /** Milliseconds from a request to its answer, and for each pause in a download. The default is 30,000. */
  timeout: number;
}

const DEFAULT_LIMITS: ProxyLimits = {
  keyBytes: 2 * 1024 * 1024,
  headerBytes: 1024 * 1024,
  cachedKeys: 10_000,
  cacheBytes: 64 * 1024 * 1024,
  requests: 256,
  jobs: 128,
  connections: 2048,
  timeout: 30_000,
};

/**
 * What a request asks for. With `transformKeys` a request names no key, and `keyId` is empty.
 *
 * @example
 * await createProxy({ authorize: (request, asked) => asked.action !== "fetch" || mayRead(request, asked.name) });
 */
export type ProxyAction =
  { action: "upload" | "transform"; keyId: string } | { action: "fetch"; keyId: string; name: string };

type Eventually<T> = T | Promise<T>;

/** Finds the encrypted file of a name, or gives `undefined`. `signal` aborts when the request is over. */
type FindFile = (
  name: string,
  request: IncomingMessage,
  signal: AbortSignal,
) => Eventually<ByteSource | null | undefined>;

/**
 * The options of `createProxy`.
 *
 * @example
 * await createProxy({ port: 8081, authorize: isSignedIn, workers: 2 });
 */
export interface ProxyOptions {
  /** The port to listen on, or 0 for any free one. Leave it out to use `handler` in a server of your own. */
  port?: number | undefined;
  /** The address to listen on. The default is 127.0.0.1. */
  host?: string | undefined;
  /** The prefix of the proxy's routes, such as `"/abe"`. Leave it out if a router strips the prefix. */
  path?: string | undefined;
  /** Sees each request before its body is read. Anything but `true` refuses it. */
  authorize?: ((request: IncomingMessage, asked: ProxyAction) => Eventually<boolean>) | undefined;
  /**
   * Gives the caller's transform key, or a list with at most one for each authority, or `undefined` to refuse. It is
   * asked on every request. With it the proxy takes no uploads, and its clients pass a `RetrievalKey`.
   */
  transformKeys?:
    | ((request: IncomingMessage) => Eventually<TransformKey | readonly TransformKey[] | null | undefined>)
    | undefined;
  /** Where `fetchFile` finds its files: a function, or the address of a folder on any web storage. */
  files?: FindFile | string | URL | WebStorage | undefined;
  /** Which pages on other origins may call the proxy. */
  cors?: CorsOptions | undefined;
  limits?: Partial<ProxyLimits> | undefined;
  /** Worker threads for the pairings. The default is one for each core, up to 8. With 0 they run on this thread. */
  workers?: number | undefined;
  /** Hears of failures on this side, such as an exception in a hook. The default is `console.error`. */
  onError?: ((error: AbkeError) => void) | undefined;
}

export interface Settings extends Pick<ProxyOptions, "authorize" | "transformKeys"> {
  files: FindFile | undefined;
  address: ListenAddress | undefined;
  path: string;
  cors: Cors;
  limits: ProxyLimits;
  workers: number;
  report(error: AbkeError): void;
}

function pathOption(path: unknown = ""): string {
  if (typeof path === "string" && /^(\/[\w.~-]+)*\/?$/.test(path)) return path.replace(/\/$/, "");
  throw invalidArgument('path must be a plain path, such as "/abe"');
}

export function settingsOf(options: ProxyOptions | undefined): Settings {
  const known = [
    "port",
    "host",
    "path",
    "authorize",
    "transformKeys",
    "files",
    "cors",
    "limits",
    "workers",
    "onError",
  ] as const;
  const given = checkOptions(options, "createProxy", known);
  const { port, host, authorize, transformKeys, files, onError = console.error } = given;
  for (const [name, hook] of Object.entries({ authorize, transformKeys, onError })) {
    if (hook !== undefined) checkFunction(hook, name);
  }
  if (port === undefined && host !== undefined) throw invalidArgument("host needs a port");
  const address = port === undefined ? undefined : addressOptions(port, host);
  const limits = limitsOption(given.limits, DEFAULT_LIMITS);
  return {
    address,
    authorize,
    transformKeys,
    files: files === undefined || typeof files === "function" ? files : filesInStorage(files),
    path: pathOption(given.path),
    cors: new Cors(given.cors, address?.host),
    limits: { ...limits, keyBytes: Math.min(limits.keyBytes, limits.cacheBytes) },
    workers: workersOption(given.workers),
    // A failing `onError` has nobody left to tell, and must not end the process.
    report: (error) => void (async () => onError(error))().catch(() => {}),
  };
}
