import { AbkeError } from "abke";
import { expect } from "vitest";

/** The error that a call throws or rejects with, which must have this code and these words. */
export async function refusal(call, code, words = "") {
  const error = await Promise.resolve()
    .then(call)
    .catch((error) => error);
  expect(error).toBeInstanceOf(AbkeError);
  expect({ code: error.code, message: error.message }).toEqual({ code, message: expect.stringContaining(words) });
  return error;
}
