import { isBytes } from "../../engine/bytes.js";
import { asAbkeError, invalidArgument } from "../../engine/errors.js";
import { Input, inputOver } from "./input.js";

/**
 * A file in any of the forms that platforms give it. Node's streams are async iterables.
 *
 * @example
 * await inspect(fileInput.files[0]);
 */
export type ByteSource = Uint8Array | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** A source that is being read. `close` cancels whatever is left of it, and never fails. */
export interface OpenSource {
  input: Input;
  close(): void;
}

type Step = { done?: boolean; value?: unknown };

export function openSource(source: unknown, subject: string): OpenSource {
  if (isBytes(source)) return { input: inputOver(source), close() {} };
  const { read, cancel } = readerOf(Object(source), subject);
  const input = new Input(async () => {
    const { done, value } = await read().catch((error: unknown) => {
      throw asAbkeError(error, "CONNECTION", `${subject} could not be read`);
    });
    if (done) return undefined;
    if (isBytes(value)) return value;
    throw invalidArgument(`${subject} gave a chunk that is not a Uint8Array`);
  });
  return { input, close: () => void cancel().catch(() => {}) };
}

function readerOf(
  source: Partial<Blob & ReadableStream & AsyncIterable<unknown> & { destroy(): void }>,
  subject: string,
): { read(): Promise<Step>; cancel(): Promise<unknown> } {
  if (source.locked) throw invalidArgument(`${subject} is a stream that something else is reading`);
  const reader = typeof source.stream === "function" ? source.stream().getReader() : source.getReader?.();
  if (reader) return { read: () => reader.read(), cancel: () => reader.cancel() };

  const iterator = source[Symbol.asyncIterator]?.();
  if (!iterator) throw invalidArgument(`${subject} must be a Uint8Array, a Blob or a stream`);
  // An iterator returns only after its pending read, so a stalled Node stream has to be destroyed.
  return { read: async () => iterator.next(), cancel: async () => source.destroy?.() ?? iterator.return?.() };
}
