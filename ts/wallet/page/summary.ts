import { DEFAULT_CURVE } from "../../engine/modules.js";
import { CLIENT } from "../../engine/operations/login.js";
import { here } from "../../engine/runner.js";
import { describeOutline } from "../../policy/describe.js";

/** As `describePolicy` gives it, but from the module that a login loads anyway. */
export async function summaryOf(text: string): Promise<string> {
  return describeOutline(await here.call(CLIENT.outline, { text }, { curve: DEFAULT_CURVE, scheme: "elh" })).summary;
}
