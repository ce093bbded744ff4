/** How a command fails: one line for people, and an exit code for scripts. */

import { getSystemErrorMap } from "node:util";
import { AbkeError, type ErrorCode } from "../engine/errors.js";

export const EXIT = { failed: 1, usage: 2, refused: 3, damaged: 4, network: 5, brokenPipe: 141 } as const;

const EXIT_CODES: Record<ErrorCode | FileError["code"], number> = {
  FILE: EXIT.failed,
  FILE_EXISTS: EXIT.failed,
  ABORTED: EXIT.failed,
  UNSUPPORTED_PLATFORM: EXIT.failed,
  INTERNAL: EXIT.failed,
  INVALID_ARGUMENT: EXIT.usage,
  POLICY_SYNTAX: EXIT.usage,
  POLICY_INVALID: EXIT.usage,
  LIMIT_EXCEEDED: EXIT.usage,
  NOT_SATISFIED: EXIT.refused,
  WRONG_AUTHORITY: EXIT.refused,
  EXPIRED: EXIT.refused,
  REVOKED: EXIT.refused,
  DECLINED: EXIT.refused,
  MALFORMED: EXIT.damaged,
  INTEGRITY: EXIT.damaged,
  UNSUPPORTED_VERSION: EXIT.damaged,
  CONNECTION: EXIT.network,
  TIMEOUT: EXIT.network,
  BUSY: EXIT.network,
  PEER_MISBEHAVED: EXIT.network,
};

/** A file could not be read or written. The library touches no files, so it has no code for this. */
export class FileError extends Error {
  readonly code: "FILE" | "FILE_EXISTS";

  constructor(code: FileError["code"], message: string, cause?: unknown) {
    super(message, { cause });
    this.code = code;
  }
}

export type Failure = AbkeError | FileError;

export function asFailure(error: unknown): Failure {
  if (error instanceof AbkeError || error instanceof FileError) return error;
  return new AbkeError("INTERNAL", `This is a bug: ${error instanceof Error ? error.message : error}`, {
    cause: error,
  });
}

export function exitCodeOf(failure: Failure): number {
  return EXIT_CODES[failure.code];
}

/** A system error as "Cannot read x: no such file or directory". Our own errors pass through. */
export function fileError(verb: string, path: string, error: unknown): Failure {
  if (error instanceof AbkeError || error instanceof FileError) return error;
  const { errno = 0, code, message } = error as NodeJS.ErrnoException;
  const cause = code === "EISDIR" ? "it is a folder" : (getSystemErrorMap().get(errno)?.[1] ?? message);
  return new FileError("FILE", `Cannot ${verb} ${path}: ${cause}`, error);
}

/** Runs `work`, and names the file in any error that it throws. */
export async function about<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof AbkeError) error.message = `${path}: ${error.message}`;
    throw error;
  }
}
