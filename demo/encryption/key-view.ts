/** One holder's key: what it holds, whether it meets the policy, and what happened when it was tried. */

import { AbkeError, type Explanation } from "abke/abe";
import { type Child, fill, h } from "../ui/dom.js";
import { formatBytes, formatMs, messageOf } from "../ui/format.js";
import { notify } from "../ui/notice.js";
import { FLAGS, type Holder } from "./clinic.js";
import { downloadButton } from "./files.js";
import type { Opened } from "./open.js";

const PREVIEW_BYTES = 240;

function conditions(missing: readonly string[]): Child[] {
  return missing.flatMap((condition, index) => [index > 0 && ", ", h("code", {}, condition)]);
}

/** The start of the content, if it is text. */
function preview(bytes: Uint8Array): Child {
  const text = new TextDecoder().decode(bytes.subarray(0, PREVIEW_BYTES), { stream: true });
  return !/[\0\uFFFD]/.test(text) && h("pre", {}, text.trimEnd(), bytes.length > PREVIEW_BYTES && "…");
}

function times({ ms, aloneMs, waitMs = 0 }: Opened): string {
  if (aloneMs === undefined) return `It took ${formatMs(ms)}.`;
  return `This page worked ${formatMs(aloneMs)} alone, and ${formatMs(ms)} with the proxy (plus a wait of ${formatMs(waitMs)}).`;
}

export class KeyView {
  readonly holder: Holder;
  readonly element: HTMLElement;
  readonly #forecast = h("p.forecast");
  readonly #result = h("div.result", { role: "status" });

  constructor(holder: Holder, onTry: () => void) {
    const { name, values } = holder;
    const held = [...FLAGS.filter((flag) => values[flag]), `clearance ${values.clearance}`];
    this.holder = holder;
    this.element = h(
      "li.key",
      {},
      h("div", {}, h("h3", {}, name), h("p.held", {}, ...held.flatMap((value) => [h("code", {}, value), " "]))),
      h("button.small", { type: "button", ariaLabel: `Try key of ${name}`, onclick: onTry }, "Try key"),
      this.#forecast,
      this.#result,
    );
  }

  /** With no explanation, the policy is bad. */
  showForecast(explanation: Explanation | undefined): void {
    this.element.classList.toggle("meets", explanation?.satisfied === true);
    if (!explanation) fill(this.#forecast, "Waiting for a valid policy");
    else if (explanation.satisfied) fill(this.#forecast, "Could open it");
    else fill(this.#forecast, "Lacks ", ...conditions(explanation.missing));
  }

  clearResult(): void {
    fill(this.#result);
  }

  showOpened(name: string, opened: Opened): void {
    const { bytes } = opened;
    const download = downloadButton(`Download (${formatBytes(bytes.length)})`, { name, bytes });
    notify(this.#result, "good", h("p", {}, h("b", {}, "Opened. "), times(opened)), preview(bytes), download);
  }

  showFailure(error: unknown): void {
    const { missing } = error instanceof AbkeError ? error : {};
    const reason = missing?.length ? ["This key lacks ", ...conditions(missing), "."] : [messageOf(error)];
    notify(this.#result, "bad", h("b", {}, "Stays shut. "), ...reason);
  }
}
