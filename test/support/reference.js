import { here } from "../../dist/engine/runner.js";

/** The module that holds stock arkworks, and is never shipped. */
export const referenceModule = () => import("../../build/reference.wasm.js");

export const callReference = (verb, input = {}, runner = here) =>
  runner.call(referenceModule, `reference.${verb}`, input);
