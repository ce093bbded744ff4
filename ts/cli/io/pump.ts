/** Streaming a file through the library to an output. */

import type { ByteTransform } from "../../abe/index.js";
import { invalidArgument } from "../../engine/errors.js";
import { isSameFile, statOf } from "./in-use.js";
import { type Progress, withProgress } from "./progress.js";
import { openFile, type Source, sizeOf } from "./read.js";
import { type OutputOptions, type Sink, summarise } from "./write.js";

async function feed(source: Source, writable: ByteTransform["writable"], progress: Progress): Promise<void> {
  const writer = writable.getWriter();
  try {
    for await (const piece of source.pieces) {
      await writer.write(piece);
      progress.bytes += piece.length;
    }
    await writer.close();
  } catch (error) {
    // Aborting passes the error to the readable end, where `drain` throws it.
    await writer.abort(error).catch(() => {});
  }
}

/** Copies a stream to a sink. `progress.bytes` counts what has been written. */
export async function drain(stream: ReadableStream<Uint8Array>, sink: Sink, progress: Progress): Promise<void> {
  for await (const piece of stream) {
    await sink.write(piece);
    progress.bytes += piece.length;
  }
}

/** Publishes the output, and says so. */
export async function conclude(sink: Sink, options: OutputOptions, { bytes }: Progress): Promise<void> {
  await sink.finish();
  await summarise(options, { output: options.output, bytes });
}

export async function pump(
  label: string,
  input: string,
  start: () => ByteTransform,
  sink: Sink,
  options: OutputOptions,
): Promise<void> {
  const direct = sink.direct === undefined ? undefined : statOf(sink.direct);
  if (!direct?.isCharacterDevice() && isSameFile(direct, statOf(input === "-" ? 0 : input))) {
    throw invalidArgument(`${sink.direct} is the input too, so the command would read its own output`);
  }
  const source = await openFile(input);
  const { readable, writable } = start();
  const [read, written] = [{ bytes: 0, total: sizeOf(source) }, { bytes: 0 }];
  const copy = (): Promise<void> => {
    feed(source, writable, read);
    return drain(readable, sink, written);
  };
  await (source.typed ? copy() : withProgress(label, copy, read));
  await conclude(sink, options, written);
}
