/** Files coming into the page, and going out of it. */

import { AbkeError, type HeaderInfo, inspect } from "abke/abe";
import { byId, h } from "../ui/dom.js";
import { formatBytes } from "../ui/format.js";

export interface NamedBytes {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

/** The page holds a file whole, with a copy for each key that has opened it. */
const MAX_FILE_BYTES = 100e6;

/** More than the header and the tags of any file that the page can make, so that it opens whatever it has locked. */
const MAX_OVERHEAD_BYTES = 10e6;

/** A file's first bytes, or its name, say that it was encrypted once, whatever has happened to it since. */
async function seemsEncrypted(file: File): Promise<boolean> {
  const start = (await file.slice(0, 256).text()).replaceAll("\0", "");
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the byte after the magic is a version
  return /\.abe$/i.test(file.name) || /^\W*abke[\x01-\x08]|-----BEGIN ABKE CIPHERTEXT/.test(start);
}

/** The header of an encrypted file, or `undefined` for a file that never was one. */
async function headerOf(file: File): Promise<HeaderInfo | undefined> {
  try {
    return await inspect(file);
  } catch (error) {
    const { code } = error instanceof AbkeError ? error : {};
    if (code === "UNSUPPORTED_VERSION") throw new Error(`${file.name} is damaged, or needs a newer version of abke.`);
    if (code !== "MALFORMED" && code !== "LIMIT_EXCEEDED") throw error;
    if (!(await seemsEncrypted(file))) return undefined;
    throw new Error(`${file.name} is damaged, or is not an encrypted file at all. No key can open it.`);
  }
}

/** A file's bytes, and its header if it is encrypted. With `toOpen`, it has to be. */
export async function readFile(file: File, toOpen: boolean): Promise<NamedBytes & { header: HeaderInfo | undefined }> {
  const unreadable = (): Promise<never> =>
    Promise.reject(new Error(`${file.name} cannot be read. Choose a file, not a folder.`));
  await file.slice(0, 1).arrayBuffer().catch(unreadable);
  const header = await headerOf(file);
  if (toOpen && !header)
    throw new Error(`${file.name} was never encrypted, so there is nothing to open. Lock it in step 2.`);
  const limit = MAX_FILE_BYTES + (header ? MAX_OVERHEAD_BYTES : 0);
  if (file.size > limit) {
    throw new Error(
      `${file.name} is too large: this page takes ${formatBytes(limit)}. The abke command takes any size.`,
    );
  }
  return { name: file.name, header, bytes: new Uint8Array(await file.arrayBuffer().catch(unreadable)) };
}

/** Takes a file from either picker, or one dropped anywhere, since a near miss would otherwise leave the page. */
export function onFile(take: (file: File, toOpen: boolean) => void): void {
  const zone = byId("drop");
  for (const id of ["file", "file-to-open"]) {
    const input = byId<HTMLInputElement>(id);
    input.onchange = () => {
      if (input.files?.[0]) take(input.files[0], id === "file-to-open");
      input.value = "";
    };
  }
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
    take(file, event.target instanceof Node && byId("trying").contains(event.target));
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
