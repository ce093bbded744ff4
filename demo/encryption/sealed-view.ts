/** The encrypted file, as anyone with no key sees it. */

import type { HeaderInfo } from "abke/abe";
import { byId, type Child, fill, h } from "../ui/dom.js";
import { formatBytes } from "../ui/format.js";
import { downloadButton, type NamedBytes } from "./files.js";

export interface Sealed extends NamedBytes {
  header: HeaderInfo;
}

const BYTES_SHOWN = 32;

export function showSealed(sealed: Sealed | undefined): void {
  byId("sealed").hidden = !sealed;
  if (!sealed) return;

  const { name, bytes, header } = sealed;
  const tail = Array.from(bytes.subarray(-BYTES_SHOWN), (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  const facts: Record<string, Child> = {
    File: `${name}, ${formatBytes(bytes.length)}`,
    Policy: h("code", {}, header.policy),
    Scheme: `${header.scheme} on ${header.curve}`,
    Content: h("code", {}, `… ${tail}`),
  };
  const rows = Object.entries(facts).map(([title, fact]) =>
    h("tr", {}, h("th", { scope: "row" }, title), h("td", {}, fact)),
  );
  fill(byId("sealed-facts"), h("tbody", {}, ...rows));
  fill(byId("sealed-download"), downloadButton("Download the encrypted file", sealed));
}
