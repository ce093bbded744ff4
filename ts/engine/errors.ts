/**
 * Why a call failed. Codes are stable; messages are for people.
 *
 * @example
 * const worthRetrying: ErrorCode[] = ["BUSY", "CONNECTION", "TIMEOUT"];
 */
export type ErrorCode =
  | "POLICY_SYNTAX"
  | "POLICY_INVALID"
  | "INVALID_ARGUMENT"
  | "NOT_SATISFIED"
  | "EXPIRED"
  | "REVOKED"
  | "DECLINED"
  | "WRONG_AUTHORITY"
  | "MALFORMED"
  | "UNSUPPORTED_VERSION"
  | "INTEGRITY"
  | "PEER_MISBEHAVED"
  | "LIMIT_EXCEEDED"
  | "CONNECTION"
  | "TIMEOUT"
  | "ABORTED"
  | "BUSY"
  | "UNSUPPORTED_PLATFORM"
  | "INTERNAL";

/** What an error carries beside its code and message. */
export interface ErrorDetails {
  cause?: unknown;
  line?: number;
  column?: number;
  missing?: readonly string[];
  conflict?: "subject" | "secret";
}

/**
 * Everything that abke throws. The message names the cause and what to do, and never holds a secret.
 *
 * @example
 * try {
 *   await decrypt(key, sealed);
 * } catch (error) {
 *   if (error instanceof AbkeError && error.code === "NOT_SATISFIED") console.log(error.missing);
 * }
 */
export class AbkeError extends Error {
  override readonly name = "AbkeError";
  /** Why the call failed. */
  readonly code: ErrorCode;
  /** The line of a policy or circuit file where the fault is, from 1. */
  declare readonly line?: number;
  /** The column of a policy where the fault is, from 1. */
  declare readonly column?: number;
  /** With `NOT_SATISFIED`, the conditions that do not hold. */
  declare readonly missing?: readonly string[];
  /** From `issuer.complete`, which of the two is already enrolled with another. */
  declare readonly conflict?: "subject" | "secret";

  constructor(code: ErrorCode, message: string, { cause, ...details }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    Object.assign(this, details);
  }
}

/** An error as plain data, as it leaves WebAssembly or a worker. */
export interface ErrorData extends ErrorDetails {
  code: ErrorCode;
  message: string;
}

export function errorFromData({ code, message, ...details }: ErrorData): AbkeError {
  return new AbkeError(code, message, details);
}

export function invalidArgument(message: string): AbkeError {
  return new AbkeError("INVALID_ARGUMENT", message);
}

/** Passes an `AbkeError` through, and wraps anything else. */
export function asAbkeError(error: unknown, code: ErrorCode, context: string): AbkeError {
  if (error instanceof AbkeError) return error;
  return new AbkeError(code, error instanceof Error ? `${context}: ${error.message}` : context, { cause: error });
}
