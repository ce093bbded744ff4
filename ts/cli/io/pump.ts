/** Streaming a file through the library to an output. */

import type { ByteTransform } from "../../abe/index.js";
import { invalidArgument } from "../../engine/errors.js";
import { isSameFile, statOf } from "./in-use.js";
import { gerundOf, type Progress, withProgress } from "./progress.js";
import { openFile, type Source, sizeOf } from "./read.js";
import { type OutputOptions, type Sink, summarise } from "./write.js";

/** A file's pieces, and the stream that they are to go through. */
export interface Started {
  pieces: AsyncIterable<Uint8Array>;
  transform: ByteTransform;
}

async function feed({ pieces, transform }: Started, progress: Progress): Promise<void> {
  const writer = transform.writable.getWriter();
  try {
    for await (const piece of pieces) {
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
export async function drain(
  stream: ReadableStream<Uint8Array>,
  sink: Pick<Sink, "write">,
  progress: Progress,
): Promise<void> {
  for await (const piece of stream) {
    await sink.write(piece);
    progress.bytes += piece.length;
  }
}

export function copyThrough(
  started: Started,
  sink: Pick<Sink, "write">,
  read: Progress,
  written: Progress,
): Promise<void> {
  feed(started, read);
  return drain(started.transform.readable, sink, written);
}

/** Runs a stream up to its first output, by when the keys, the header and the policy have been checked. */
export async function rehearse(started: Started): Promise<void> {
  feed(started, { bytes: 0 });
  const reader = started.transform.readable.getReader();
  await reader.read();
  await reader.cancel().catch(() => {});
}

/** Publishes the output, and says so. */
export async function conclude(sink: Sink, options: OutputOptions, { bytes }: Progress): Promise<void> {
  await sink.finish();
  await summarise(options, { output: options.output, bytes });
}

export async function pump(
  verb: string,
  input: string,
  start: (source: Source) => Promise<Started>,
  sink: Sink,
  options: OutputOptions,
): Promise<void> {
  const direct = sink.direct === undefined ? undefined : statOf(sink.direct);
  if (!direct?.isCharacterDevice() && isSameFile(direct, statOf(input === "-" ? 0 : input))) {
    throw invalidArgument(`${sink.direct} is the input too, so the command would read its own output`);
  }
  const source = await openFile(input);
  const [read, written] = [{ bytes: 0, total: sizeOf(source) }, { bytes: 0 }];
  const copy = async (): Promise<void> => copyThrough(await start(source), sink, read, written);
  await (source.typed ? copy() : withProgress(gerundOf(verb), copy, read));
  await conclude(sink, options, written);
}
