/** The login schemes, and the thread that work on a key or credential runs on. */

import { type Bytes, isBytes } from "../engine/bytes.js";
import { invalidArgument } from "../engine/errors.js";
import type { LOGIN_SCHEMES } from "../engine/generated/registry.js";
import type { CurveName } from "../engine/modules.js";
import type { Operation } from "../engine/operations/operation.js";
import { readPreamble } from "../engine/preamble.js";
import { runnerFor } from "../engine/worker.js";

/**
 * The scheme by which a credential decrypts a login's challenge. `"elh"` is the faster; with `"ibe"` no issuer can recognise a login.
 *
 * @example
 * await Issuer.create({ name: "gov", schema, scheme: "ibe" });
 */
export type LoginScheme = (typeof LOGIN_SCHEMES)[number];

export interface LoginSuite {
  readonly curve: CurveName;
  readonly scheme: LoginScheme;
}

/** The size of a stored credential or key of about a hundred bits. */
const LARGE_BYTES = 16 * 1024;

/** The suite of bytes that the engine has made or checked. */
export function suiteOf(bytes: Uint8Array): LoginSuite {
  const { curve, scheme } = readPreamble(bytes);
  return { curve, scheme: scheme as LoginScheme };
}

/** Whether work on this key or credential would hold up a page. IBE pays a pairing for each bit. */
export function isLarge(bytes: Uint8Array): boolean {
  return bytes.length > LARGE_BYTES || suiteOf(bytes).scheme === "ibe";
}

/** A call that keeps no state, in the module and on the thread that suit the `stored` object. */
export function callOn<Input, Output>(
  stored: Uint8Array,
  operation: Operation<Input, Output>,
  input: NoInfer<Input>,
): Promise<Output> {
  return runnerFor({ large: isLarge(stored) }).call(operation, input, suiteOf(stored));
}

/** The bytes that the engine gave a constructor. A caller who tries `new` is told what to use instead. */
export function madeByEngine(data: { bytes: Bytes } | undefined, instead: string): Bytes {
  if (isBytes(data?.bytes)) return data.bytes;
  throw invalidArgument(`This class has no public constructor. Use ${instead}`);
}
