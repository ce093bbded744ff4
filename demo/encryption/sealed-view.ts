/** The encrypted file, as anyone with no key sees it. */

import type { HeaderInfo } from "abke/abe";
import { byId, type Child, fill, h } from "../ui/dom.js";
import { formatBytes } from "../ui/format.js";
import { downloadButton, type NamedBytes } from "./files.js";

export interface Sealed extends NamedBytes {
  header: HeaderInfo;
  /** Whether the visitor brought it. Such a file stays until they put it away. */
  isLoaded: boolean;
}

const BYTES_SHOWN = 32;

export function showSealed(sealed: Sealed | undefined): void {
  byId("sealed").hidden = !sealed;
  byId("loaded").hidden = !sealed?.isLoaded;
  for (const steps of document.querySelectorAll("fieldset.writing")) {
    (steps as HTMLFieldSetElement).disabled = Boolean(sealed?.isLoaded);
  }
  byId("subject").textContent = sealed
    ? `They are tried on ${sealed.name}.`
    : "Nothing is locked yet. Each says whether it would meet the policy.";
  if (!sealed) return;

  const { name, bytes, header } = sealed;
  const tail = Array.from(bytes.subarray(-BYTES_SHOWN), (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  const facts: [string, Child][] = [
    ["File", `${name}, ${formatBytes(bytes.length)}`],
    ...header.recipients.map(({ policy }, index): [string, Child] => [
      index ? "Partner" : "Policy",
      h("code", {}, policy),
    ]),
    ["Scheme", `${header.scheme} on ${header.curve}`],
    ["Content", h("code", {}, `… ${tail}`)],
  ];
  const rows = facts.map(([title, fact]) => h("tr", {}, h("th", { scope: "row" }, title), h("td", {}, fact)));
  fill(byId("sealed-facts"), h("tbody", {}, ...rows));
  fill(byId("sealed-download"), downloadButton("Download the encrypted file", sealed));
}
