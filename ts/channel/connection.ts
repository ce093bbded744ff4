/** One connection's frames: whole messages during the handshake, and after it one record each. */

import type { Bytes } from "../engine/bytes.js";
import { AbkeError } from "../engine/errors.js";
import {
  closeFromError,
  errorFromClose,
  MAX_FRAME_BYTES,
  misbehaved,
  newestVersion,
  PIECE_BYTES,
  type Socket,
  type SocketEvents,
  type Version,
} from "./socket.js";

const LENGTH_BYTES = 4;
/** What holding a frame costs beside its bytes, so that empty ones count too. */
export const FRAME_OVERHEAD = 128;
/** How long the other side has to answer a WebSocket close. */
const LINGER_MS = 2000;

/** Takes a connection's frames once the handshake is over. */
export interface FrameSink {
  /** The most that an honest peer has on its way at once. */
  maxInFlightBytes: number;
  frame(frame: Bytes): void;
  ended(error: AbkeError): void;
}

export interface ConnectionOptions {
  /** How many bytes may arrive before anybody has asked for them. */
  earlyBytes: number;
  /** The one close code to give during the handshake, whatever the cause. */
  handshakeCloseCode?: number;
}

export class Connection {
  /** Resolves, with the cause, as soon as nothing more can be sent. */
  readonly ended: Promise<AbkeError>;
  /** Resolves when the socket is gone. */
  readonly released: Promise<void>;
  readonly #socket: Socket;
  readonly #options: ConnectionOptions;
  readonly #frames: Bytes[] = [];
  #earlyBytes: number;
  #heldBytes = 0;
  #awaitedBytes = 0;
  #droppedBytes = 0;
  #open = false;
  #wasCut = false;
  #error: AbkeError | undefined;
  #sink: FrameSink | undefined;
  #linger: ReturnType<typeof setTimeout> | undefined;
  #wake: () => void = () => {};
  #markEnded: (error: AbkeError) => void = () => {};
  #markReleased: () => void = () => {};

  constructor(start: (events: SocketEvents) => Socket, options: ConnectionOptions) {
    this.#options = options;
    this.#earlyBytes = options.earlyBytes;
    this.ended = new Promise((resolve) => (this.#markEnded = resolve));
    this.released = new Promise((resolve) => (this.#markReleased = resolve));
    this.#socket = start({
      opened: () => {
        this.#open = true;
        this.#wake();
      },
      message: (data) => this.#arrived(data),
      failed: (error) => this.close(error),
      closed: (code) => {
        this.#end(errorFromClose(code));
        clearTimeout(this.#linger);
        this.#markReleased();
      },
    });
  }

  /** Why nothing more can be sent, once that is so. */
  get error(): AbkeError | undefined {
    return this.#error;
  }

  /** The version of the handshake that the two sides have agreed on. No socket is served or opens without one. */
  get version(): Version {
    return newestVersion([this.#socket.protocol]) as Version;
  }

  get bufferedBytes(): number {
    return this.#socket.bufferedAmount;
  }

  /** Waits for a socket that is being dialled. Resolves to whether it opened. */
  async opened(): Promise<boolean> {
    while (!this.#open && !this.#error) await this.#nextEvent();
    return this.#open;
  }

  /** Waits for `result`, but rejects as soon as the connection ends. */
  unlessEnded<Result>(result: Result | Promise<Result>): Promise<Result> {
    return Promise.race([result, this.ended.then((error) => Promise.reject(error))]);
  }

  /** Sends `length ‖ message`, cut into pieces. Only the first piece is a copy. */
  async send(message: Uint8Array): Promise<void> {
    if (this.#error) throw this.#error;
    const head = message.subarray(0, PIECE_BYTES - LENGTH_BYTES);
    const first = new Uint8Array(LENGTH_BYTES + head.length);
    new DataView(first.buffer).setUint32(0, message.length);
    first.set(head, LENGTH_BYTES);
    this.sendFrame(first);
    for (let offset = head.length; offset < message.length; offset += PIECE_BYTES) {
      this.sendFrame(message.subarray(offset, offset + PIECE_BYTES) as Bytes);
    }
  }

  /** Receives what `send` sent. The length is checked on the first frame, before anything is allocated. */
  async receive(maxBytes: number): Promise<Bytes> {
    this.#awaitedBytes = maxBytes;
    const first = await this.#nextFrame();
    if (first.length < LENGTH_BYTES) throw this.#refuse("a message has no length");
    const length = new DataView(first.buffer, first.byteOffset, first.length).getUint32(0);
    if (length > maxBytes) throw this.#refuse(`a message has ${length} bytes, where the limit is ${maxBytes}`);

    const framed = new Uint8Array(LENGTH_BYTES + length);
    for (let offset = 0; offset < framed.length; offset += PIECE_BYTES) {
      const frame = offset ? await this.#nextFrame() : first;
      if (frame.length !== Math.min(PIECE_BYTES, framed.length - offset)) throw this.#refuse("a frame has a bad size");
      framed.set(frame, offset);
    }
    this.#awaitedBytes = 0;
    return framed.subarray(LENGTH_BYTES);
  }

  /** From now on, holds this many bytes that nobody has asked for, until `handOver`. */
  holdEarly(bytes: number): void {
    this.#earlyBytes = bytes;
  }

  /** Refuses a peer that has sent more than was asked of it so far. */
  checkTurn(): void {
    if (this.#frames.length) throw this.#refuse("it sent out of turn");
  }

  sendFrame(frame: Bytes): void {
    if (!this.#error) this.#socket.send(frame);
  }

  /** Gives `sink` the frames that are waiting, and all later ones. */
  handOver(sink: FrameSink): void {
    const error = this.#error;
    this.#sink = sink;
    for (const frame of this.#frames.splice(0)) sink.frame(frame);
    if (error) sink.ended(error);
  }

  /** Closes from this side, after the frames already sent. Whoever waits on the connection gets `error`. */
  close(error: AbkeError, code = closeFromError(error)): void {
    if (this.#error) return;
    this.#frames.length = 0;
    this.#end(error);
    this.#linger = setTimeout(() => this.cut(), LINGER_MS);
    this.#socket.close((this.#sink ? undefined : this.#options.handshakeCloseCode) ?? code);
  }

  /** Drops the connection now. */
  cut(): void {
    this.#end(new AbkeError("CONNECTION", "The connection was cut from this side"));
    clearTimeout(this.#linger);
    this.#wasCut = true;
    this.#socket.terminate?.();
    this.#markReleased();
  }

  #arrived(data: Bytes | string): void {
    if (this.#error) this.#drop(data.length);
    else if (typeof data === "string") this.#refuse("it sent a text frame");
    else if (data.length > MAX_FRAME_BYTES) this.#refuse(`a frame has more than ${MAX_FRAME_BYTES} bytes`);
    else if (this.#sink) this.#sink.frame(data);
    else this.#hold(data);
  }

  /** After a close, what was already on its way still arrives. A peer that sends more than that is cut off. */
  #drop(length: number): void {
    this.#droppedBytes += length + FRAME_OVERHEAD;
    const onItsWay = this.#sink?.maxInFlightBytes ?? this.#awaitedBytes + this.#earlyBytes;
    if (this.#droppedBytes > onItsWay && !this.#wasCut) this.cut();
  }

  #hold(frame: Bytes): void {
    this.#frames.push(frame);
    this.#heldBytes += frame.length + FRAME_OVERHEAD;
    if (this.#heldBytes > this.#awaitedBytes + this.#earlyBytes) this.#refuse("it sent out of turn");
    this.#wake();
  }

  /** Frames that came before the other side closed are still read: its last message may say why. */
  async #nextFrame(): Promise<Bytes> {
    for (;;) {
      const frame = this.#frames.shift();
      if (frame) {
        this.#heldBytes -= frame.length + FRAME_OVERHEAD;
        return frame;
      }
      if (this.#error) throw this.#error;
      await this.#nextEvent();
    }
  }

  #nextEvent(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  #refuse(what: string): AbkeError {
    const error = misbehaved(what);
    this.close(error);
    return error;
  }

  #end(error: AbkeError): void {
    if (this.#error) return;
    this.#error = error;
    this.#markEnded(error);
    this.#sink?.ended(error);
    this.#wake();
  }
}
