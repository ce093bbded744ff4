/** Plain data, as it crosses into and out of WebAssembly. `rust/wire/src/data.rs` is the other end. */

import { type Bytes, fromUtf8, isBytes, utf8 } from "./bytes.js";
import { AbkeError, invalidArgument } from "./errors.js";

const NULL = 0;
const BOOL = 1;
const NUMBER = 2;
const BIGINT = 3;
const TEXT = 4;
const BYTES = 5;
const LIST = 6;
const RECORD = 7;

const MAX_DEPTH = 32;

// Rust checks each limit of a schema, a key or a policy. These two lie far beyond those, and keep a refusal cheap.
// Arrays of bytes are not counted, since hazmat takes any number of points.
const MAX_VALUES = 2 ** 18;
const MAX_CHARACTERS = 16 * 1024 * 1024;

/** The fields of an operation's input that hold circuit files, whose text may be of any length. */
const CIRCUIT_FIELDS = ["circuits", "source"];

/** A buffer that grows, and wipes what it grows out of. */
class Output {
  #bytes = new Uint8Array(1024);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  byte(value: number): void {
    const offset = this.#reserve(1);
    this.#bytes[offset] = value;
  }

  count(value: number): void {
    const offset = this.#reserve(4);
    this.#view.setUint32(offset, value);
  }

  number(value: number): void {
    const offset = this.#reserve(8);
    this.#view.setFloat64(offset, value);
  }

  bytes(value: Uint8Array): void {
    this.count(value.length);
    const offset = this.#reserve(value.length);
    this.#bytes.set(value, offset);
  }

  get written(): Bytes {
    return this.#bytes.subarray(0, this.#length);
  }

  #reserve(length: number): number {
    if (this.#length + length > this.#bytes.length) {
      const old = this.written;
      this.#bytes = new Uint8Array(this.#bytes.length * 2 + length);
      this.#view = new DataView(this.#bytes.buffer);
      this.#bytes.set(old);
      old.fill(0);
    }
    this.#length += length;
    return this.#length - length;
  }
}

function tooMuch(name: string, limit: string): AbkeError {
  return new AbkeError("LIMIT_EXCEEDED", `${name} is too large: the limit for one call is ${limit}`);
}

/** Encodes a request, or refuses it as `INVALID_ARGUMENT` or `LIMIT_EXCEEDED`, naming the property at fault. */
export function encodeData(root: unknown): Bytes {
  const output = new Output();
  let [values, characters, inCircuits] = [0, 0, false];

  function writeText(text: string, name: string): void {
    if (!inCircuits) characters += text.length;
    if (characters > MAX_CHARACTERS) throw tooMuch(name, `${MAX_CHARACTERS} characters`);
    output.bytes(utf8(text, name));
  }

  function writeRecord(record: Record<string, unknown>, name: string, depth: number): void {
    const keys = Object.keys(record);
    if (keys.length > MAX_VALUES) throw tooMuch(name, `${MAX_VALUES} values`);
    const properties = keys.map((key) => [key, record[key]] as const).filter(([, item]) => item !== undefined);
    output.byte(RECORD);
    output.count(properties.length);
    for (const [key, item] of properties) {
      if (depth === 1) inCircuits = CIRCUIT_FIELDS.includes(key);
      writeText(key, `A name in ${name}`);
      write(item, `"${key}"`, depth + 1);
    }
  }

  function write(value: unknown, name: string, depth: number): void {
    if (depth > MAX_DEPTH) throw invalidArgument(`${name} is nested too deeply, or contains itself`);
    if (isBytes(value)) {
      output.byte(BYTES);
      output.bytes(value);
      return;
    }
    if (++values > MAX_VALUES) throw tooMuch(name, `${MAX_VALUES} values`);

    if (value === null || value === undefined) {
      output.byte(NULL);
    } else if (typeof value === "boolean") {
      output.byte(BOOL);
      output.byte(Number(value));
    } else if (typeof value === "number") {
      output.byte(NUMBER);
      output.number(value);
    } else if (typeof value === "string" || typeof value === "bigint") {
      output.byte(typeof value === "string" ? TEXT : BIGINT);
      writeText(String(value), name);
    } else if (Array.isArray(value)) {
      if (value.length > MAX_VALUES && !isBytes(value[0])) throw tooMuch(name, `${MAX_VALUES} values`);
      output.byte(LIST);
      output.count(value.length);
      for (const item of value) write(item, name, depth + 1);
    } else {
      const type = Object.prototype.toString.call(value).slice(8, -1);
      if (type === "Object") writeRecord(value as Record<string, unknown>, name, depth);
      else if (type !== "Date") throw invalidArgument(`${name} must be plain data, not a ${type}`);
      else if (Number.isNaN((value as Date).getTime())) throw invalidArgument(`${name} is an invalid Date`);
      else write((value as Date).toISOString(), name, depth);
    }
  }

  try {
    write(root, "The argument", 0);
    return output.written;
  } catch (error) {
    output.written.fill(0);
    throw error;
  }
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
