/** What keys and credentials share: private bytes, a text form, and nothing to see in a log. */

import { type Bytes, isBytes } from "./bytes.js";
import { AbkeError, invalidArgument } from "./errors.js";
import { refuseOptions } from "./options.js";
import { hasMagic, type Kind, type Preamble, readPreamble } from "./preamble.js";
import { refuseRecodedBody, refuseRecodedStart, savedAsText } from "./saved-as-text.js";
import { decodeText } from "./text.js";
import { base64Lines, markerLine, notTextForm, readTextForm } from "./text-form.js";

/**
 * `toBytes()`, `toText()`, or the text read as bytes.
 *
 * @example
 * const credential = await Credential.from(await readFile("jo.cred"));
 */
export type StoredForm = Uint8Array | string;

/**
 * The most bytes, or characters of text, in a stored form. A key with the largest schema is under 150 MiB, and its
 * text form under 400 MiB in UTF-16.
 */
export const MAX_STORED_LENGTH = 480 * 1024 * 1024;

const INSPECT: unique symbol = /* @__PURE__ */ Symbol.for("nodejs.util.inspect.custom");
const contents = /* @__PURE__ */ new WeakMap<object, Bytes>();

/** A key or credential. It holds plain bytes, so there is nothing to free. */
export abstract class Stored {
  readonly #kind: Kind;

  /** Takes over `bytes`, which the engine has made or checked. */
  protected constructor(bytes: Bytes) {
    this.#kind = readPreamble(bytes).kind;
    contents.set(this, bytes);
  }

  /** The stored form, which `from` reads. */
  toBytes(): Uint8Array<ArrayBuffer> {
    refuseOptions(arguments[0], "toBytes");
    return bytesOf(this).slice();
  }

  /** The stored form as text, which survives e-mail, editors and environment variables. `from` reads it. */
  toText(): string {
    refuseOptions(arguments[0], "toText");
    return markerLine("BEGIN", this.#kind) + base64Lines(bytesOf(this)) + markerLine("END", this.#kind);
  }

  /** The kind alone. Use `toText` to store it. */
  toString(): string {
    refuseOptions(arguments[0], "toString");
    return `[${this.#kind}]`;
  }

  /** The kind alone. Use `toText` to store it. */
  toJSON(): string {
    refuseOptions(arguments[0], "toJSON");
    return this.toString();
  }

  [INSPECT](): string {
    return this.toString();
  }
}

/** The object's own bytes, not a copy. */
export function bytesOf(stored: Stored): Bytes {
  const bytes = contents.get(stored);
  if (!bytes) throw invalidArgument("Expected a key or credential that abke made. Load it with its `from` method");
  return bytes;
}

const fromStore = /* @__PURE__ */ new WeakSet<object>();

/** Marks bytes that the browser's store has authenticated as its own. It takes only objects, which were verified. */
export function markFromStore(bytes: Bytes): Bytes {
  fromStore.add(bytes);
  return bytes;
}

/** Whether this very array has that mark. A copy has none. */
export function isFromStore(form: StoredForm): boolean {
  return typeof form !== "string" && fromStore.has(form);
}

/** A private copy of a stored object's bytes, from any of its forms, and what its preamble says. */
export function unpackStored(form: unknown, ...expected: Kind[]): Preamble & { bytes: Bytes } {
  const subject = expected[0] ?? "an abke file";
  if (typeof form !== "string" && !isBytes(form)) {
    throw invalidArgument(`Expected ${subject} as a Uint8Array or a string`);
  }
  if (form.length > MAX_STORED_LENGTH) {
    throw new AbkeError("LIMIT_EXCEEDED", `This is too large for ${subject}: the limit is 480 MiB`);
  }
  const bytes = typeof form === "string" ? fromArmour(form, subject) : fromFile(form, subject);
  return { bytes, ...readPreamble(bytes, ...expected) };
}

/** A file holds either the bytes themselves or the text form. */
function fromFile(file: Uint8Array, subject: string): Bytes {
  if (hasMagic(file) || !file.length) {
    refuseRecodedBody(file);
    return new Uint8Array(file);
  }
  refuseRecodedStart(file);
  return fromArmour(decodeText(file, `Expected ${subject}, but this data is not one of abke's, and`), subject);
}

function fromArmour(text: string, subject: string): Bytes {
  const bytes = readTextForm(text, /^ABKE[A-Z]+$/);
  if (bytes) return bytes;
  if (/^abke\p{Cc}{2}/u.test(text)) throw savedAsText();
  throw notTextForm(text, subject);
}
