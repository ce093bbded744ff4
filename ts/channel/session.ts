import { type Bytes, bytesOrUtf8, concat, utf8, webCrypto } from "../engine/bytes.js";
import type { AbkeError } from "../engine/errors.js";
import { integerOption, refuseOptions } from "../engine/options.js";
import type { Channel } from "./channel.js";
import type { Message } from "./inbox.js";
import type { RecordKeys } from "./records.js";

/** The most that HKDF-SHA-256 gives. */
const MAX_EXPORT_BYTES = 255 * 32;

export interface SessionKeys extends RecordKeys {
  exporter: CryptoKey;
}

/** Moves a handshake's secrets into WebCrypto, from where they cannot be read, and wipes them. */
export async function importKeys(secrets: Record<keyof SessionKeys, Bytes>): Promise<SessionKeys> {
  const { subtle } = webCrypto();
  try {
    const [send, receive, exporter] = await Promise.all([
      subtle.importKey("raw", secrets.send, "AES-GCM", false, ["encrypt"]),
      subtle.importKey("raw", secrets.receive, "AES-GCM", false, ["decrypt"]),
      subtle.importKey("raw", secrets.exporter, "HKDF", false, ["deriveBits"]),
    ]);
    return { send, receive, exporter };
  } finally {
    for (const secret of [secrets.send, secrets.receive, secrets.exporter]) secret.fill(0);
  }
}

/**
 * The encrypted channel that a login opens. Messages arrive whole, once and in order, or the session fails.
 *
 * @example
 * await session.send("hello");
 * for await (const message of session) console.log(message);
 */
export class Session {
  /** What the visitor is called at this site and for this topic, as 64 hex digits, if the server asked. */
  readonly pseudonym: string | undefined;
  readonly #channel: Channel;
  readonly #exporter: CryptoKey;

  /** Sessions come from `connect` and `onSession`. */
  constructor(channel: Channel, exporter: CryptoKey, pseudonym?: string) {
    this.pseudonym = pseudonym;
    this.#channel = channel;
    this.#exporter = exporter;
  }

  /**
   * Resolves when the connection is gone: to `undefined` after a clean close, or to the error. It never rejects.
   *
   * @example
   * room.add(session);
   * session.closed.then(() => room.delete(session));
   */
  get closed(): Promise<AbkeError | undefined> {
    return this.#channel.closed;
  }

  /**
   * Sends a copy of `message`. It resolves when that has gone to the socket, so awaiting it keeps to the reader's pace.
   *
   * @example
   * await session.send(JSON.stringify({ token }));
   * @throws `INVALID_ARGUMENT` or `LIMIT_EXCEEDED` for a bad or oversized message, and the session goes on.
   * `CONNECTION` after a close, or the error that ended the session.
   */
  send(message: string | Uint8Array): Promise<void> {
    try {
      refuseOptions(arguments[1], "send");
    } catch (error) {
      return Promise.reject(error);
    }
    // An `async` method would wrap this promise, which the channel has marked as handled, in one that is not.
    return this.#channel.send(message);
  }

  /**
   * The next message, or `undefined` after a clean close.
   *
   * @example
   * const reply = await session.receive();
   * @throws `CONNECTION` if the connection was cut, `TIMEOUT`, `PEER_MISBEHAVED`, `LIMIT_EXCEEDED` or `INTERNAL`,
   * after the messages that came before the failure.
   */
  async receive(): Promise<Message | undefined> {
    refuseOptions(arguments[0], "receive");
    return this.#channel.receive();
  }

  /** Receives until a clean close. Leaving the loop early leaves the session open. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Message, void, undefined> {
    for (let message = await this.receive(); message !== undefined; message = await this.receive()) yield message;
  }

  /**
   * A key for another use: the same on both sides, and unrelated for each login, label and length.
   *
   * @example
   * const key = await session.exportKey("file uploads", 32);
   * @throws `INVALID_ARGUMENT` for a bad label, or a length outside 1 to 8,160.
   */
  async exportKey(label: string | Uint8Array, length = 32): Promise<Uint8Array<ArrayBuffer>> {
    refuseOptions(arguments[2], "exportKey");
    integerOption(length, "The key's length", 1, MAX_EXPORT_BYTES);
    const { subtle } = webCrypto();
    // Hashed, because Node's HKDF takes only 1,024 bytes of context.
    const digest = await subtle.digest("SHA-256", new Uint8Array(bytesOrUtf8(label, "The key's label")));
    const info = concat([utf8("abke v1 export", ""), Uint8Array.of(length >>> 8, length), new Uint8Array(digest)]);
    const hkdf = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
    return new Uint8Array(await subtle.deriveBits(hkdf, this.#exporter, length * 8));
  }

  /**
   * Delivers what has been sent, then closes. Messages that arrive from now on are dropped. It resolves however the
   * connection ends: `closed` says whether the close was clean.
   *
   * @example
   * session.send("bye");
   * await session.close();
   */
  async close(): Promise<void> {
    refuseOptions(arguments[0], "close");
    return this.#channel.close();
  }
}
