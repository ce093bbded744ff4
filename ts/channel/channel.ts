/** The life of a connection after its handshake: messages both ways, a heartbeat, and an authenticated close. */

import { type Bytes, bytesOrUtf8 } from "../engine/bytes.js";
import { AbkeError } from "../engine/errors.js";
import type { Connection } from "./connection.js";
import { Heartbeat } from "./heartbeat.js";
import { Inbox, type Message } from "./inbox.js";
import type { ChannelLimits } from "./limits.js";
import { Outbox } from "./outbox.js";
import { RECORD, type RecordKeys, Records, record } from "./records.js";
import { CLOSE, misbehaved } from "./socket.js";

export class Channel {
  /** Resolves when the socket is gone: to the failure, or to `undefined` after a clean close. */
  readonly closed: Promise<AbkeError | undefined>;
  readonly #connection: Connection;
  readonly #limits: ChannelLimits;
  readonly #records: Records;
  readonly #heartbeat: Heartbeat;
  readonly #inbox: Inbox;
  readonly #outbox: Outbox;
  /** `closing` sends what is queued. `closeSent` waits for the other side's close. */
  #state: "open" | "closing" | "closeSent" | "ended" = "open";
  /** What `send` rejects with, once the state is not `open`. */
  #refusal: AbkeError | undefined;
  #closeDeadline: ReturnType<typeof setTimeout> | undefined;
  #dataRecords = 0;
  #markEnded: (failure?: AbkeError) => void = () => {};

  constructor(connection: Connection, keys: RecordKeys, limits: ChannelLimits) {
    this.#connection = connection;
    this.#limits = limits;
    const ended = new Promise<AbkeError | undefined>((resolve) => (this.#markEnded = resolve));
    this.closed = connection.released.then(() => ended);
    this.#outbox = new Outbox((plaintext) => {
      this.#dataRecords++;
      return this.#records.send(plaintext);
    });
    this.#inbox = new Inbox(limits.messageBytes, (amount) => {
      this.#control(RECORD.credit, Uint8Array.of(amount >>> 24, amount >>> 16, amount >>> 8, amount));
    });
    const fail = (error: AbkeError): void => this.fail(error);
    this.#heartbeat = new Heartbeat(limits.heartbeat, (type) => this.#control(type), fail);
    this.#records = new Records(connection, keys, {
      record: (type, payload) => this.#read(type, payload),
      failed: fail,
    });
  }

  /** How many data records have passed, either way. */
  get dataRecords(): number {
    return this.#dataRecords;
  }

  /** Whether a call to `receive` is waiting. */
  get awaited(): boolean {
    return this.#inbox.awaited;
  }

  send(message: string | Uint8Array): Promise<void> {
    let bytes: Uint8Array;
    try {
      bytes = this.#checked(message);
    } catch (error) {
      return Promise.reject(error);
    }
    const { unsentBytes } = this.#limits;
    if (!this.#refusal && this.#outbox.waitingBytes > unsentBytes) {
      const advice = "The other side reads too slowly. Await each send, to keep to its pace";
      this.fail(new AbkeError("LIMIT_EXCEEDED", `More than the limit of ${unsentBytes} bytes are unsent. ${advice}`));
    }
    const type = typeof message === "string" ? RECORD.text : RECORD.bytes;
    const sending = this.#refusal ? Promise.reject(this.#refusal) : this.#outbox.add(type, bytes);
    // A peer that leaves must not crash a process that broadcasts without awaiting. `closed` has the cause.
    sending.catch(() => {});
    return sending;
  }

  receive(): Promise<Message | undefined> {
    return this.#inbox.take();
  }

  async close(): Promise<void> {
    if (this.#state === "open") {
      this.#state = "closing";
      this.#refusal = new AbkeError("CONNECTION", "The session has been closed");
      this.#inbox.end();
      this.#continueClosing();
    }
    await this.closed;
  }

  /** Ends the channel with an error on both sides. */
  fail(error: AbkeError): void {
    if (this.#state === "ended") return;
    this.#end(error, error);
    this.#connection.close(error);
  }

  /** Whether `error` is one that this channel has thrown to say that it is over. */
  endedWith(error: unknown): boolean {
    return error instanceof AbkeError && (error === this.#refusal || error === this.#outbox.error);
  }

  #checked(message: unknown): Uint8Array {
    const bytes = bytesOrUtf8(message, "A message");
    const { messageBytes } = this.#limits;
    if (bytes.length <= messageBytes) return bytes;
    const advice = "Split it, or raise limits.messageBytes on both sides";
    throw new AbkeError(
      "LIMIT_EXCEEDED",
      `A message has ${bytes.length} bytes; the limit is ${messageBytes}. ${advice}`,
    );
  }

  #read(type: number | undefined, payload: Bytes): void {
    if (this.#state === "ended") return;
    this.#heartbeat.heard();
    if (type === RECORD.piece || type === RECORD.bytes || type === RECORD.text) {
      this.#dataRecords++;
      this.#inbox.add(type, payload);
    } else if (type === RECORD.credit && payload.length === 4) {
      this.#outbox.credit(new DataView(payload.buffer, payload.byteOffset).getUint32(0));
      if (this.#state !== "open") this.#continueClosing();
    } else if (type === RECORD.ping && !payload.length) {
      this.#heartbeat.ping();
    } else if (type === RECORD.pong && !payload.length) {
      this.#heartbeat.pong();
    } else if (type === RECORD.close && !payload.length) {
      this.#peerClosed();
    } else {
      throw misbehaved("it sent a record of no known form");
    }
  }

  /** Sends a record that carries no data, unless the close record has gone, which must be the last. */
  #control(type: number, payload?: Uint8Array): void {
    if (this.#state === "open" || this.#state === "closing") this.#records.send(record(type, payload));
  }

  /** Each credit renews the deadline, so that a slow reader gets everything and a stalled one is dropped. */
  #continueClosing(): void {
    const { closeTimeout } = this.#limits;
    clearTimeout(this.#closeDeadline);
    this.#closeDeadline = setTimeout(() => {
      this.fail(new AbkeError("TIMEOUT", `The other side took nothing for ${closeTimeout} ms of a close`));
    }, closeTimeout);
    if (this.#outbox.waitingBytes) return;
    this.#control(RECORD.close);
    this.#state = "closeSent";
    this.#heartbeat.stop();
  }

  #peerClosed(): void {
    this.#control(RECORD.close);
    const refusal = new AbkeError("CONNECTION", "The other side has closed the session");
    this.#end(refusal);
    this.#records.flushed.then(() => this.#connection.close(refusal, CLOSE.normal));
  }

  #end(refusal: AbkeError, failure?: AbkeError): void {
    this.#state = "ended";
    this.#refusal ??= refusal;
    this.#heartbeat.stop();
    clearTimeout(this.#closeDeadline);
    this.#outbox.fail(refusal);
    this.#inbox.end(failure);
    this.#markEnded(failure);
  }
}
