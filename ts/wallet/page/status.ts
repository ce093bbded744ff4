/** How the wallet's own screen reports on what the visitor has asked it to do. */

import { AbkeError, type ErrorCode } from "../../index.js";
import { element } from "./dom.js";

type Sentences = Partial<Record<ErrorCode, string>>;

const STORAGE: Sentences = {
  UNSUPPORTED_PLATFORM: "Your wallet needs storage and WebAssembly, and this browser blocks or lacks one of them.",
  UNSUPPORTED_VERSION: "A newer version of the wallet wrote this. Try again tomorrow, when this one has updated.",
  LIMIT_EXCEEDED: "This browser is short of storage or memory. Free some, and try again.",
  CONNECTION: "A part of the wallet could not be loaded. Check your connection, and try again.",
};

export function failureWords(error: unknown, sentences: Sentences = {}): string {
  const known = error instanceof AbkeError && (sentences[error.code] ?? STORAGE[error.code]);
  return known || "Something went wrong.";
}

/** A line that screen readers announce. */
export class Status {
  readonly view = element("p", { className: "status", role: "status" });

  say(text: string): void {
    this.view.textContent = text;
    this.view.classList.remove("failed");
  }

  fail(text: string): void {
    this.view.textContent = text;
    this.view.classList.add("failed");
  }
}
