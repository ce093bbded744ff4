/** Files coming into the page, and going out of it. */

import { byId, h } from "../ui/dom.js";
import { formatBytes } from "../ui/format.js";

export interface NamedBytes {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

/** The page holds a file whole, with a copy for each key that has opened it. */
const MAX_FILE_BYTES = 100e6;

export const SAMPLE: NamedBytes = {
  name: "record.txt",
  bytes: new TextEncoder().encode("Patient 4711, ward 3\nSinus rhythm, 72 a minute. Home on Friday.\n"),
};

export async function readFile(file: File): Promise<NamedBytes> {
  if (file.size > MAX_FILE_BYTES) {
    const advice = "For more, use encryptStream or the command line";
    throw new Error(
      `${file.name} has ${formatBytes(file.size)}, and this page takes ${formatBytes(MAX_FILE_BYTES)}. ${advice}.`,
    );
  }
  return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
}

/** Takes a file from the picker, or one dropped anywhere, since a near miss would otherwise leave the page. */
export function onFile(take: (file: File) => void): void {
  const input = byId<HTMLInputElement>("file");
  const zone = byId("drop");
  input.onchange = () => {
    if (input.files?.[0]) take(input.files[0]);
    input.value = "";
  };
  document.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  };
  document.ondragleave = () => zone.classList.remove("over");
  document.ondrop = (event) => {
    zone.classList.remove("over");
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    take(file);
  };
}

export function downloadButton(label: string, { name, bytes }: NamedBytes): HTMLElement {
  function onclick(): void {
    // With no type of its own, a decrypted page is never shown on this origin.
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return h("button.small", { type: "button", onclick }, label);
}
