import { type Child, fill, h } from "./dom.js";

/** Puts a message in a live region, in place of the last. */
export function notify(region: Element, tone: "good" | "bad" | "plain", ...message: Child[]): void {
  fill(region, h(tone === "plain" ? "div.notice" : `div.notice.${tone}`, {}, ...message));
}
