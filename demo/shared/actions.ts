/** Runs what a button does, and says in plain words how it went. */

import { AbkeError, type ErrorCode } from "abke/wallet";
import { type Child, fill, h } from "../ui/dom.js";
import { notify } from "../ui/notice.js";
import { Trouble } from "./api.js";
import { originOf } from "./places.js";
import type { Watch } from "./watch.js";

export const wallet = originOf("wallet", location.port);

const SENTENCES: Partial<Record<ErrorCode, string>> = {
  UNSUPPORTED_PLATFORM:
    "The wallet could not open. Allow this page’s pop-up windows and the wallet’s storage, and try again.",
  CONNECTION: "The wallet or the server could not be reached, or the connection broke. Try again.",
  TIMEOUT: "That took too long, and was given up. Try again.",
  BUSY: "The server cannot take you at the moment. Try again shortly.",
};

/** One message for every refusal, since that is all that a site is told. */
function noProof(): Child[] {
  return [
    h("b", {}, "Your wallet gave no proof. "),
    "This site is not told why: you may have declined, or hold no valid card that fits. Cards come from ",
    h("a", { href: "/town-hall" }, "the town hall"),
    ", and stop counting when the demo restarts.",
  ];
}

export function showFailure(region: Element, error: unknown): void {
  const trouble = [error, (error as Error | undefined)?.cause].find((each) => each instanceof Trouble);
  const code = error instanceof AbkeError ? error.code : "INTERNAL";
  if (trouble) notify(region, "bad", trouble.message);
  else if (code === "DECLINED") notify(region, "plain", ...noProof());
  else if (code === "ABORTED") notify(region, "plain", "Cancelled.");
  else {
    if (!SENTENCES[code]) console.error(error);
    notify(
      region,
      "bad",
      SENTENCES[code] ?? "Something went wrong in the demo. The browser’s console has the details.",
    );
  }
}

const running = new WeakSet<Element>();

/** Runs `action` at once, within the click. A second click does nothing until it has ended. */
export async function act(region: Element, watch: Watch<unknown>, action: () => Promise<unknown>): Promise<void> {
  if (running.has(region)) return;
  running.add(region);
  fill(region);
  await action().catch((error: unknown) => showFailure(region, error));
  running.delete(region);
  await watch.refresh();
}

/** Says where to look while the wallet is open. The signal fires on Cancel, or if the server falls silent. */
export async function inWallet<Result>(
  region: Element,
  { silence }: Watch<unknown>,
  step: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const [cancelling, opener] = [new AbortController(), document.activeElement];
  const cancel = h("button.small", { type: "button", onclick: () => cancelling.abort() }, "Cancel");
  fill(region, h("p.hint.row", {}, "Go on in the wallet’s window.", cancel));
  try {
    return await step(AbortSignal.any([cancelling.signal, silence]));
  } finally {
    if (document.activeElement === cancel && opener instanceof HTMLElement) opener.focus();
    fill(region);
  }
}
