import { here } from "../../dist/engine/runner.js";

/** The module that holds stock arkworks, and is never shipped. */
export const referenceModule = () => import("../../build/reference.wasm.js");

export const referenceOperation = (verb) => ({ name: `reference.${verb}`, modules: () => referenceModule });

export const callReference = (verb, input = {}, runner = here, signal = undefined) =>
  runner.call(referenceOperation(verb), input, undefined, signal);
