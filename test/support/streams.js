import { createCipheriv } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

export const CHUNK = 64 * 1024;
export const SEALED_CHUNK = CHUNK + 16;
export const NONCE = 32;

/** Bytes that look random, and are the same in each run. */
export function noise(length) {
  return new Uint8Array(createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(length)));
}

export const join = (...parts) => new Uint8Array(Buffer.concat(parts));

/** Far quicker than `toEqual` on large arrays. */
export const same = (a, b) => Buffer.compare(a, b) === 0;

export function flipped(bytes, index, mask = 1) {
  const copy = new Uint8Array(bytes);
  copy[index < 0 ? copy.length + index : index] ^= mask;
  return copy;
}

/** A file's header and its payload. */
export function split(sealed) {
  const length = 13 + Buffer.from(sealed).readUInt32BE(9);
  return [sealed.subarray(0, length), sealed.subarray(length)];
}

/** A stream of `bytes`, cut into pieces of the given sizes in turn. */
export function streamOf(bytes, sizes = [bytes.length], onCancel = undefined) {
  let [offset, turn] = [0, 0];
  return new ReadableStream({
    pull(controller) {
      if (offset >= bytes.length) return controller.close();
      const size = sizes[turn++ % sizes.length];
      controller.enqueue(bytes.subarray(offset, offset + size));
      offset += size;
    },
    cancel: onCancel,
  });
}

/** What a stream gave, and the error that ended it, if one did. */
export async function outcome(stream) {
  const parts = [];
  try {
    for await (const part of stream) parts.push(part);
  } catch (error) {
    return { bytes: join(...parts), error };
  }
  return { bytes: join(...parts) };
}

export async function collect(stream) {
  const { bytes, error } = await outcome(stream);
  if (error) throw error;
  return bytes;
}

/** The code of the `AbkeError` that `promise` rejects with, or "no error". */
export function codeOf(promise) {
  return promise.then(
    () => "no error",
    (error) => (error.name === "AbkeError" ? error.code : `not an AbkeError: ${error}`),
  );
}

/** Whether `promise` is still pending after a pause. */
export function stalls(promise, ms = 200) {
  const settled = () => false;
  return Promise.race([promise.then(settled, settled), sleep(ms, true)]);
}
