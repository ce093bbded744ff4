/** Sealed, ordered records over a connection: AES-256-GCM, one key for each direction, and a counter as the nonce. */

import { type Bytes, webCrypto } from "../engine/bytes.js";
import { AbkeError, asAbkeError } from "../engine/errors.js";
import { type Connection, FRAME_OVERHEAD } from "./connection.js";
import { misbehaved, PIECE_BYTES } from "./socket.js";

/** The first byte of a record's plaintext. */
export const RECORD = { piece: 0, bytes: 1, text: 2, credit: 3, ping: 4, pong: 5, close: 6 } as const;

/** How much each side may send before it needs credit. */
export const WINDOW = 1024 * 1024;

/** What a data record takes from the window. The constant bounds the number of small records too. */
export function costOf(payloadBytes: number): number {
  return payloadBytes + 256;
}

/** An honest peer has in flight one window of data, and a few small records. */
export const MAX_IN_FLIGHT_BYTES = WINDOW + PIECE_BYTES;
/** Credit is for records that have arrived, so an honest peer leaves about one window in the socket's buffer. */
const MAX_BUFFERED_BYTES = 4 * WINDOW;

export function record(type: number, payload: Uint8Array = new Uint8Array()): Bytes {
  const plaintext = new Uint8Array(1 + payload.length);
  plaintext[0] = type;
  plaintext.set(payload, 1);
  return plaintext;
}

export interface RecordKeys {
  send: CryptoKey;
  receive: CryptoKey;
}

export interface RecordSink {
  /** May throw an `AbkeError`, which is passed to `failed`. */
  record(type: number | undefined, payload: Bytes): void;
  /** No record follows. */
  failed(error: AbkeError): void;
}

function gcm(counter: number): AesGcmParams {
  const iv = new Uint8Array(12);
  new DataView(iv.buffer).setBigUint64(4, BigInt(counter));
  return { name: "AES-GCM", iv };
}

/** WebCrypto works on many records at once. A chain of promises for each direction keeps their order. */
export class Records {
  readonly #connection: Connection;
  readonly #keys: RecordKeys;
  readonly #sink: RecordSink;
  #sent = 0;
  #received = 0;
  #sending = Promise.resolve();
  #receiving = Promise.resolve();
  #unopenedBytes = 0;
  #failed = false;

  constructor(connection: Connection, keys: RecordKeys, sink: RecordSink) {
    this.#connection = connection;
    this.#keys = keys;
    this.#sink = sink;
    connection.handOver({
      maxInFlightBytes: MAX_IN_FLIGHT_BYTES,
      frame: (frame) => this.#open(frame),
      ended: (error) => void this.#receiving.then(() => this.#fail(error)),
    });
  }

  /** Resolves when every record so far has been given to the socket. */
  get flushed(): Promise<void> {
    return this.#sending;
  }

  /** Resolves when the record has been given to the socket, or the connection has failed. */
  send(plaintext: Bytes): Promise<void> {
    const sealing = webCrypto().subtle.encrypt(gcm(this.#sent++), this.#keys.send, plaintext);
    this.#sending = Promise.all([sealing, this.#sending])
      .then(([sealed]) => {
        if (this.#connection.bufferedBytes > MAX_BUFFERED_BYTES)
          throw misbehaved("it asks for more, but does not read");
        this.#connection.sendFrame(new Uint8Array(sealed));
      })
      .catch((error: unknown) => this.#fail(error));
    return this.#sending;
  }

  #open(frame: Bytes): void {
    if (this.#failed) return;
    const weight = frame.length + FRAME_OVERHEAD;
    this.#unopenedBytes += weight;
    if (this.#unopenedBytes > MAX_IN_FLIGHT_BYTES) {
      this.#fail(misbehaved("it floods the connection"));
      return;
    }
    const opening = webCrypto().subtle.decrypt(gcm(this.#received++), this.#keys.receive, frame);
    this.#receiving = Promise.all([opening.catch(() => undefined), this.#receiving])
      .then(([opened]) => {
        this.#unopenedBytes -= weight;
        if (!opened) throw new AbkeError("PEER_MISBEHAVED", "A record was forged, changed, repeated or out of order");
        const plaintext = new Uint8Array(opened);
        if (!this.#failed) this.#sink.record(plaintext[0], plaintext.subarray(1));
      })
      .catch((error: unknown) => this.#fail(error));
  }

  #fail(error: unknown): void {
    if (this.#failed) return;
    this.#failed = true;
    this.#sink.failed(asAbkeError(error, "INTERNAL", "The channel failed"));
  }
}
