/** Circuit files run to megabytes, so each crosses into an instance once, and goes by a number after that. */

import { invalidArgument } from "../engine/errors.js";
import type { NumberedCircuit, WithCircuits } from "../engine/operations/login.js";
import { newHandle, type Runner } from "../engine/runner.js";
import type { Circuits } from "../policy/index.js";
import type { LoginSuite } from "./suite.js";

const MAX_TEXTS = 256;
const MAX_CHARACTERS = 128 * 1024 * 1024;

/** In order of last use. */
const numbers = /* @__PURE__ */ new Map<string, number>();
let characters = 0;

function numberOf(text: string): number {
  const number = numbers.get(text) ?? newHandle();
  if (!numbers.delete(text)) characters += text.length;
  numbers.set(text, number);
  for (const oldest of numbers.keys()) {
    if (numbers.size <= MAX_TEXTS && characters <= MAX_CHARACTERS) break;
    numbers.delete(oldest);
    characters -= oldest.length;
  }
  return number;
}

function listCircuits(circuits: Circuits = {}): NumberedCircuit[] {
  if (Object.prototype.toString.call(circuits) !== "[object Object]") {
    throw invalidArgument("circuits must be an object from names to Bristol Fashion text");
  }
  return Object.entries(circuits).map(([name, text]) => {
    if (typeof text !== "string") throw invalidArgument(`The circuit "${name}" must be a string of Bristol Fashion`);
    return { name, number: numberOf(text), text };
  });
}

function lacksCircuits(output: unknown): output is { lacksCircuits: true } {
  return Object(output).lacksCircuits === true;
}

/** Calls an operation that takes `circuits`. It is sent their text only if it answers that it lacks one. */
export async function callWithCircuits<Input, Output>(
  runner: Runner,
  operation: WithCircuits<Input, Output>,
  input: NoInfer<Input>,
  suite: LoginSuite,
  circuits: Circuits | undefined,
): Promise<Output> {
  const whole = listCircuits(circuits);
  const brief = whole.map(({ name, number }) => ({ name, number }));
  const output = await runner.call(operation, { ...input, circuits: brief }, suite);
  return lacksCircuits(output)
    ? ((await runner.call(operation, { ...input, circuits: whole }, suite)) as Output)
    : output;
}
