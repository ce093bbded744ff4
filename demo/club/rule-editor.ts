/** The visitor's own rule. The server checks it, so that this page needs no WebAssembly. */

import { AbkeError } from "abke/wallet";
import { post } from "../shared/api.js";
import { recall, remember } from "../shared/memory.js";
import { byId } from "../ui/dom.js";
import { PolicyEditor } from "../ui/policy-editor.js";
import { MAX_POLICY_LENGTH, type Verdict } from "./rooms.js";

const input = byId<HTMLTextAreaElement>("policy");
let lastGood: string | undefined;

async function check(text: string): Promise<string> {
  const verdict = await post<Verdict>("check", { text });
  if ("fault" in verdict) {
    const { code, message, ...position } = verdict.fault;
    throw new AbkeError(code, message, position);
  }
  lastGood = text;
  return verdict.fields.length
    ? `The club would learn ${verdict.summary}.`
    : "This rule tests nothing on the card, so any valid ID card gets in. The club would learn only that you hold one.";
}

input.maxLength = MAX_POLICY_LENGTH;
input.value = recall<string>("policy") ?? "";

export const editor: PolicyEditor<string> = new PolicyEditor({
  root: byId("editor"),
  examples: {
    "Age and country": "born <= today - 21 years and country in (DE, FR, NL)",
    "Either way": "driver or born > today - 25 years",
    "Two of three": '2 of (driver, country == DE, name in ("Ada", "Chloé"))',
    "Too nosy": 'name == "Ada"',
  },
  check,
  describe: (sentence) => sentence,
  onEdit: () => remember("policy", editor.text),
});

/** Whether the rule is already known to be good, so that the wallet can open within the click. */
export function isKnownGood(): boolean {
  return editor.text === lastGood;
}
