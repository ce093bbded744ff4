/** Turns whatever a route throws into an answer that the pages can show. */

import { AbkeError } from "abke";
import type { ErrorRequestHandler } from "express";

/** A refusal in words for the visitor. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Express gives its own refusals a `status`, such as 413 for a body that is too long. */
function statusOf(error: Error & { status?: number }): number {
  if (error instanceof AbkeError) return error.code === "INTERNAL" ? 500 : 400;
  return error.status ?? 500;
}

export const answerError: ErrorRequestHandler = (error, _request, response, next) => {
  if (response.headersSent) return next(error);
  const status = statusOf(error);
  if (status === 500) console.error(error);
  const message = status === 500 ? "The demo’s server failed. Its terminal has the details." : error.message;
  response.status(status).json({ message });
};
