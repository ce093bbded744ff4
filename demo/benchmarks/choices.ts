/** The form's choices, which the tab remembers. */

import type { CurveName } from "abke";
import type { Settings, Suite } from "../../bench/case.js";
import { suitsCurve } from "../../bench/select.js";
import { portableSuites } from "../../bench/suites/index.js";
import { recall, remember } from "../shared/memory.js";
import { byId, fill, h } from "../ui/dom.js";

const MEMORY = "benchmark choices";

const [curve, length] = [byId<HTMLSelectElement>("curve"), byId<HTMLSelectElement>("length")];

const kept = recall<{ curve: string; length: string; ticked: string[] }>(MEMORY);

/** By suite id. */
const ticked = new Set(kept?.ticked ?? ["login", "encryption", "arithmetic-bytes"]);

export function chosenSettings(): Settings {
  return {
    curve: (curve.value || "bls12-381") as CurveName,
    papersCurves: !curve.value,
    quick: length.value === "quick",
  };
}

export function chosenSuites(): Suite[] {
  const settings = chosenSettings();
  return portableSuites(settings).filter((suite) => ticked.has(suite.id) && suitsCurve(suite, settings));
}

function box(suite: Suite): HTMLElement {
  const { id, title, about } = suite;
  const disabled = !suitsCurve(suite, chosenSettings());
  const onchange = (): unknown => ticked.delete(id) || ticked.add(id);
  const input = h("input", { type: "checkbox", checked: ticked.has(id) && !disabled, disabled, onchange });
  input.setAttribute("aria-describedby", `about-${id}`);
  const hint = disabled ? "This curve has no logins." : about.split(/(?<=\.) /)[0];
  return h("div", {}, h("label.check", {}, input, title), h("p.hint", { id: `about-${id}` }, hint));
}

function listSuites(): void {
  const suites = portableSuites(chosenSettings());
  fill(byId("workloads"), ...suites.filter(({ paper }) => !paper).map(box));
  fill(byId("papers"), ...suites.filter(({ paper }) => paper).map(box));
}

export function offerChoices(): void {
  if (kept) [curve.value, length.value] = [kept.curve, kept.length];
  listSuites();
  curve.onchange = length.onchange = listSuites;
  byId("choices").onchange = () => remember(MEMORY, { curve: curve.value, length: length.value, ticked: [...ticked] });
}
