import { CURVES } from "../../dist/engine/generated/registry.js";
import { here } from "../../dist/engine/runner.js";

/** Each curve's module that holds stock arkworks. None is shipped. */
const MODULES = Object.fromEntries(
  Object.keys(CURVES).map((curve) => [
    curve,
    () => import(new URL(`../../build/reference-${curve}.wasm.js`, import.meta.url).href),
  ]),
);

export const referenceModule = MODULES["bls12-381"];

export const referenceOperation = (verb, curve = "bls12-381") => ({
  name: `reference.${verb}`,
  modules: () => MODULES[curve],
});

/** `input.curve` chooses the module. */
export const callReference = (verb, input = {}, runner = here, signal = undefined) =>
  runner.call(referenceOperation(verb, input.curve), input, undefined, signal);
