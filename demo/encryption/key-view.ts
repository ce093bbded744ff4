/** One holder's key: what it holds, whether it meets the policy, and what happened when it was tried. */

import { type Child, fill, h } from "../ui/dom.js";
import { formatBytes, formatMs } from "../ui/format.js";
import { notify } from "../ui/notice.js";
import type { Employee } from "./clinic.js";
import { downloadButton } from "./files.js";
import { couldOpen, type Forecast } from "./forecast.js";
import type { Opened } from "./open.js";
import { notForThem, whatIsLacking, whyNoProxy, whyShut } from "./wording.js";

const PREVIEW_BYTES = 240;

/** The start of the content, if it is text. */
function preview(bytes: Uint8Array): Child {
  const text = new TextDecoder().decode(bytes.subarray(0, PREVIEW_BYTES), { stream: true });
  return text !== "" && !/[\0\uFFFD]/.test(text) && h("pre", {}, text.trimEnd(), bytes.length > PREVIEW_BYTES && "…");
}

function times({ ms, aloneMs, waitMs = 0, proxyFailure }: Opened): string {
  if (proxyFailure) return `${whyNoProxy(proxyFailure)}, so this page did the work itself, in ${formatMs(ms)}.`;
  if (aloneMs === undefined) return `It took ${formatMs(ms)}.`;
  return `This page worked ${formatMs(aloneMs)} alone, and ${formatMs(ms)} with the proxy (plus a wait of ${formatMs(waitMs)}).`;
}

export interface KeyActions {
  onTry(): void;
  /** Only the clinic's own people can leave it. */
  onLeave?(hasLeft: boolean): void;
}

export class KeyView {
  readonly element: HTMLElement;
  readonly #forecast = h("p.forecast");
  readonly #result = h("div.result", { role: "status" });
  readonly #leave = h("button.small", { type: "button" });
  readonly #badge = h("span.badge", {}, "has left");
  #holder: Employee;

  constructor(holder: Employee, { onTry, onLeave }: KeyActions) {
    const { name, values } = holder;
    const held = Object.entries(values).flatMap(([field, value]) => {
      return value === false ? [] : [h("code", {}, value === true ? field : `${field} ${value}`), " "];
    });
    const tryIt = h("button.small", { type: "button", ariaLabel: `Try key of ${name}`, onclick: onTry }, "Try key");
    this.#holder = holder;
    this.#leave.onclick = () => onLeave?.(!this.#holder.hasLeft);
    this.element = h(
      "li.key",
      {},
      h("div", {}, h("div.row", {}, h("h3", {}, name), this.#badge), h("p.held", {}, ...held)),
      h("div.row", {}, onLeave && this.#leave, tryIt),
      this.#forecast,
      this.#result,
    );
    this.holder = holder;
  }

  get holder(): Employee {
    return this.#holder;
  }

  /** The same person, who may have left or come back. */
  set holder(holder: Employee) {
    this.#holder = holder;
    this.#badge.hidden = !holder.hasLeft;
    this.#leave.textContent = holder.hasLeft ? "Comes back" : "Leaves";
    this.#leave.ariaLabel = `${holder.name} ${this.#leave.textContent.toLowerCase()}`;
  }

  /** With no forecast, the policy is bad. */
  showForecast(forecast: Forecast | undefined): void {
    this.element.classList.toggle("meets", couldOpen(forecast));
    if (!forecast) fill(this.#forecast, "Waiting for a valid policy");
    else if (forecast === "not for them") fill(this.#forecast, notForThem(this.#holder));
    else if (!forecast.satisfied) fill(this.#forecast, ...whatIsLacking(forecast.missing));
    else
      fill(
        this.#forecast,
        this.#holder.hasLeft ? "Could still open it: it was locked before they left" : "Could open it",
      );
  }

  clearResult(): void {
    fill(this.#result);
  }

  showWorking(step: string): void {
    fill(this.#result, h("p.working", {}, step));
  }

  showNothingToOpen(): void {
    notify(this.#result, "plain", "Nothing is locked yet. Press Encrypt, or load an encrypted file.");
  }

  showOpened(name: string, opened: Opened): void {
    const { bytes } = opened;
    const download = downloadButton(`Download (${formatBytes(bytes.length)})`, { name, bytes });
    notify(this.#result, "good", h("p", {}, h("b", {}, "Opened. "), times(opened)), preview(bytes), download);
  }

  showFailure(error: unknown): void {
    notify(this.#result, "bad", h("b", {}, "Stays shut. "), ...whyShut(error, this.#holder));
  }
}
