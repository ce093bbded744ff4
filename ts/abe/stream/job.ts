/** Each operation on files is written once, as a job. This runs a job on whole bytes or as a stream. */

import { abortError, onAbort, unlessAborted } from "../../engine/abort.js";
import { type Bytes, concat, isBytes } from "../../engine/bytes.js";
import { AbkeError, asAbkeError, invalidArgument } from "../../engine/errors.js";
import { Input, snapshotOf } from "./input.js";
import { Queue } from "./queue.js";

/** How many pieces of output may be under way or unread. It keeps WebCrypto busy, and bounds memory. */
const PIECES_AHEAD = 8;

/** Adds a piece of output, which may still be in the making. It resolves when there is room for the next. */
export type Write = (piece: Bytes | Promise<Bytes>) => Promise<void>;

/** Makes output. `signal` aborts when nobody wants it any more. */
export type Producer = (write: Write, signal: AbortSignal) => Promise<void>;

/** Makes output from input. */
export type Job = (input: Input, write: Write, signal: AbortSignal) => Promise<void>;

/**
 * The two ends of a stream of bytes, for `pipeThrough`.
 *
 * @example
 * const sealed = file.stream().pipeThrough(encryptStream(publicKey, "nurse"));
 */
export interface ByteTransform {
  readonly readable: ReadableStream<Uint8Array<ArrayBuffer>>;
  readonly writable: WritableStream<Uint8Array>;
}

function ignore(): void {}

function asFailure(error: unknown): AbkeError {
  if (error instanceof RangeError) {
    return new AbkeError("LIMIT_EXCEEDED", "The data does not fit in memory. Use a stream", { cause: error });
  }
  return asAbkeError(error, "INTERNAL", "abke failed, which is a bug");
}

/** A running producer. Its pieces come out in order, and a failure takes its turn among them. */
class Run {
  readonly #stopper = new AbortController();
  readonly #pieces = new Queue<Bytes | Promise<Bytes>>(PIECES_AHEAD, this.#stopper.signal);
  readonly #forgetCaller: () => void = ignore;
  #done: Promise<void> = Promise.resolve();

  constructor(caller: AbortSignal | undefined) {
    if (caller) this.#forgetCaller = onAbort(caller, () => this.#stopper.abort(abortError(caller)));
  }

  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  /** Resolves when every piece has been made, whether or not it has been read. */
  start(produce: Producer): Promise<void> {
    const write: Write = (piece) => {
      if (piece instanceof Promise) piece.catch(ignore);
      return this.#pieces.put(piece);
    };
    const produceAll = async (): Promise<void> => {
      try {
        this.signal.throwIfAborted();
        await produce(write, this.signal);
        await Promise.all(this.#pieces.items);
      } catch (error) {
        throw asFailure(error);
      } finally {
        this.#pieces.close();
      }
    };
    this.#done = produceAll();
    this.#done.catch(ignore);
    return this.#done;
  }

  /** The next piece, or `undefined` after the last. */
  async next(): Promise<Bytes | undefined> {
    try {
      const piece = await this.#pieces.first();
      this.#pieces.drop();
      if (!piece) {
        await this.#done;
        this.#forgetCaller();
      }
      this.signal.throwIfAborted();
      return piece;
    } catch (error) {
      this.stop(asFailure(error));
      throw this.signal.reason;
    }
  }

  stop(reason: unknown): void {
    this.#forgetCaller();
    this.#stopper.abort(reason ?? new AbkeError("ABORTED", "The stream was cancelled"));
  }

  readable(): ReadableStream<Bytes> {
    const source: UnderlyingDefaultSource<Bytes> = {
      start: (controller) => onAbort(this.signal, () => controller.error(this.signal.reason)),
      pull: async (controller) => {
        let piece = await this.next();
        while (piece?.length === 0) piece = await this.next();
        if (piece) controller.enqueue(piece);
        else controller.close();
      },
      cancel: (reason) => this.stop(reason),
    };
    return new ReadableStream(source, { highWaterMark: 0 });
  }
}

/** All of a producer's output, or none. */
export async function produceWhole(produce: Producer, signal?: AbortSignal): Promise<Bytes> {
  const run = new Run(signal);
  const pieces: Bytes[] = [];
  run.start(produce);
  for (let piece = await run.next(); piece; piece = await run.next()) pieces.push(piece);
  return withinMemory(() => concat(pieces));
}

export function produceStream(produce: Producer, signal?: AbortSignal): ReadableStream<Bytes> {
  const run = new Run(signal);
  run.start(produce);
  return run.readable();
}

/** Takes `bytes` as they are at the call, so that the caller may wipe them at once. */
export function runWhole(job: Job, bytes: Uint8Array, signal?: AbortSignal): Promise<Bytes> {
  const input = withinMemory(() => snapshotOf(bytes));
  return produceWhole((write, stopped) => job(input, write, stopped), signal);
}

function withinMemory<T>(allocate: () => T): T {
  try {
    return allocate();
  } catch (error) {
    throw asFailure(error);
  }
}

/**
 * A `TransformStream` cannot pause inside one write, so one huge write would fill memory. Here a write lends its
 * bytes to the job, and resolves when the job has read them all.
 */
export function runStream(job: Job, signal?: AbortSignal): ByteTransform {
  const run = new Run(signal);
  // A job's own failure stops the writer at once, while the reader first gets the pieces that came before it.
  const refuser = new AbortController();
  onAbort(run.signal, () => refuser.abort(run.signal.reason));

  const lent = new Queue<Uint8Array>(1, refuser.signal);
  let borrowed: Uint8Array | undefined;
  const input = new Input(async () => {
    if (borrowed) lent.drop();
    borrowed = await lent.first();
    return borrowed;
  });
  const done = run.start((write, stopped) => job(input, write, stopped));
  done.catch((error: unknown) => refuser.abort(error));

  const writable = new WritableStream<Uint8Array>({
    start(controller) {
      onAbort(refuser.signal, () => controller.error(refuser.signal.reason));
      // `abort` below waits for the write in progress, which may be waiting for a stalled reader.
      const { signal: aborted } = controller as { signal?: AbortSignal };
      aborted?.addEventListener("abort", () => queueMicrotask(() => run.stop(aborted.reason)));
    },
    write(piece) {
      if (!isBytes(piece)) run.stop(invalidArgument("Each chunk of the stream must be a Uint8Array"));
      return lent.put(piece);
    },
    close() {
      lent.close();
      return unlessAborted(done, refuser.signal);
    },
    abort: (reason) => run.stop(reason),
  });
  const pair = { readable: run.readable(), writable };
  // Elsewhere it stays a plain object, which `postMessage` can copy.
  return "Bun" in globalThis ? asTransformStream(pair) : pair;
}

/**
 * Bun's `pipeline` knows a pair of streams only by its being a `TransformStream`. That one's own ends are hidden and
 * broken, so whatever reaches past ours, as `postMessage` would, gets an error and never the bytes unchanged.
 */
function asTransformStream({ readable, writable }: ByteTransform): ByteTransform {
  const carrier = new TransformStream({
    start: (controller) => controller.error(invalidArgument("Use the readable and writable of abke's stream")),
  });
  return Object.defineProperties(carrier, {
    readable: { value: readable, enumerable: true },
    writable: { value: writable, enumerable: true },
  });
}
