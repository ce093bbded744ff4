/** How the login classes reach WebAssembly. `rust/wasm/src/login` is the other end. */

import { type Bytes, isBytes } from "../engine/bytes.js";
import { invalidArgument } from "../engine/errors.js";
import { type CurveName, loginModules, visitorModules } from "../engine/modules.js";
import { readPreamble } from "../engine/preamble.js";
import type { Runner } from "../engine/runner.js";
import { runnerFor } from "../engine/worker.js";

/**
 * How a credential opens a login's wires. `"elh"` is the faster; with `"ibe"` no issuer can recognise a login.
 *
 * @example
 * await Issuer.create({ name: "gov", schema, scheme: "ibe" });
 */
export type LoginScheme = "elh" | "ibe";

export interface Suite {
  readonly curve: CurveName;
  readonly scheme: LoginScheme;
  /** Whether the smaller module will do. Calls that share a handle must agree on this. */
  readonly visitor?: boolean;
}

/** The operations that the smaller module has for ELH, beside the client's steps. */
const VISITOR_VERBS = ["readCredential", "readIssuerKey", "requestBlind", "finishBlind", "delegate"];

/** The size of a stored credential or key of about a hundred bits. */
const LARGE_BYTES = 16 * 1024;

/** The suite of bytes that the engine has made or checked. */
export function suiteOf(bytes: Uint8Array): Suite {
  const { curve, scheme } = readPreamble(bytes);
  return { curve, scheme: scheme as LoginScheme };
}

/** Whether work on this key or credential would hold up a page. IBE pays a pairing for each bit. */
export function isLarge(bytes: Uint8Array): boolean {
  return bytes.length > LARGE_BYTES || suiteOf(bytes).scheme === "ibe";
}

export function call<Output>(runner: Runner, suite: Suite, verb: string, input: object): Promise<Output> {
  const modules = suite.visitor ? visitorModules : loginModules;
  return runner.call(modules[suite.curve], `login.${verb}`, { ...input, scheme: suite.scheme });
}

/** A call that keeps no state, in the module and on the thread that suit the `stored` object. */
export function callOn<Output>(stored: Uint8Array, verb: string, input: object): Promise<Output> {
  const suite = suiteOf(stored);
  const visitor = suite.scheme === "elh" && VISITOR_VERBS.includes(verb);
  return call(runnerFor({ large: isLarge(stored) }), { ...suite, visitor }, verb, input);
}

/** Frees the state behind a handle. It cannot fail: a runner that has died took the state with it. */
export function release(runner: Runner, suite: Suite, handle: number): void {
  call(runner, suite, "discard", { handle }).catch(() => {});
}

/** Seconds since 1970. */
export function now(): number {
  return Math.floor(Date.now() / 1000);
}

/** The bytes that the engine gave a constructor. A caller who tries `new` is told what to use instead. */
export function madeByEngine(data: { bytes: Bytes } | undefined, instead: string): Bytes {
  if (isBytes(data?.bytes)) return data.bytes;
  throw invalidArgument(`This class has no public constructor. Use ${instead}`);
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
