/** Plain data, as it crosses into and out of WebAssembly. `rust/wire/src/data.rs` is the other end. */

import { type Bytes, concat, fromUtf8, isBytes, utf8 } from "./bytes.js";
import { invalidArgument } from "./errors.js";

const NULL = 0;
const BOOL = 1;
const NUMBER = 2;
const BIGINT = 3;
const TEXT = 4;
const BYTES = 5;
const LIST = 6;
const RECORD = 7;

const MAX_DEPTH = 32;

/** Encodes a value, or refuses it as `INVALID_ARGUMENT`, naming the property that holds it. */
export function encodeData(root: unknown): Bytes {
  const parts: Uint8Array[] = [];

  function writeCount(count: number): void {
    parts.push(Uint8Array.of(count >>> 24, count >>> 16, count >>> 8, count));
  }
  function writeBytes(bytes: Uint8Array): void {
    writeCount(bytes.length);
    parts.push(bytes);
  }
  function write(value: unknown, name: string, depth: number): void {
    const tag = (...bytes: number[]): number => parts.push(Uint8Array.from(bytes));
    const type = Object.prototype.toString.call(value);
    if (depth > MAX_DEPTH) throw invalidArgument(`${name} is nested too deeply, or contains itself`);

    if (value === null || value === undefined) {
      tag(NULL);
    } else if (typeof value === "boolean") {
      tag(BOOL, Number(value));
    } else if (typeof value === "number") {
      const view = new DataView(new ArrayBuffer(8));
      view.setFloat64(0, value);
      tag(NUMBER, ...new Uint8Array(view.buffer));
    } else if (typeof value === "string" || typeof value === "bigint") {
      tag(typeof value === "string" ? TEXT : BIGINT);
      writeBytes(utf8(String(value), name));
    } else if (isBytes(value)) {
      tag(BYTES);
      writeBytes(value);
    } else if (Array.isArray(value)) {
      tag(LIST);
      writeCount(value.length);
      for (const item of value) write(item, name, depth + 1);
    } else if (type === "[object Date]") {
      if (Number.isNaN((value as Date).getTime())) throw invalidArgument(`${name} is an invalid Date`);
      write((value as Date).toISOString(), name, depth);
    } else if (type === "[object Object]") {
      const properties = Object.entries(value).filter(([, item]) => item !== undefined);
      tag(RECORD);
      writeCount(properties.length);
      for (const [key, item] of properties) {
        writeBytes(utf8(key, `A name in ${name}`));
        write(item, `"${key}"`, depth + 1);
      }
    } else {
      throw invalidArgument(`${name} must be plain data, not a ${type.slice(8, -1)}`);
    }
  }

  write(root, "The argument", 0);
  return concat(parts);
}

/** Decodes what the engine wrote. Bytes are copied, so that the caller can wipe `encoded`. */
export function decodeData(encoded: Uint8Array): unknown {
  const view = new DataView(encoded.buffer, encoded.byteOffset, encoded.length);
  let offset = 0;

  function advance(length: number): number {
    offset += length;
    return offset - length;
  }
  const readCount = (): number => view.getUint32(advance(4));
  function readBytes(): Uint8Array {
    const length = readCount();
    return encoded.subarray(advance(length), offset);
  }
  function read(): unknown {
    switch (view.getUint8(advance(1))) {
      case BOOL:
        return view.getUint8(advance(1)) === 1;
      case NUMBER:
        return view.getFloat64(advance(8));
      case BIGINT:
        return BigInt(fromUtf8(readBytes()));
      case TEXT:
        return fromUtf8(readBytes());
      case BYTES:
        return readBytes().slice();
      case LIST:
        return Array.from({ length: readCount() }, read);
      case RECORD:
        return Object.fromEntries(Array.from({ length: readCount() }, () => [fromUtf8(readBytes()), read()]));
      default:
        return undefined;
    }
  }

  return read();
}
