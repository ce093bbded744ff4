/** A text area that checks its policy at each keystroke, and points at what is wrong. */

import { AbkeError } from "abke";
import { fill, h } from "./dom.js";
import { messageOf } from "./format.js";
import { notify } from "./notice.js";

export interface EditorOptions<Result> {
  /** Holds a textarea, an `.examples` row and a `.verdict` region. */
  root: HTMLElement;
  /** By title. The first is what the editor starts with. */
  examples: Record<string, string>;
  /** Rejects for a bad policy. */
  check(text: string): Promise<Result>;
  /** What to say under a good policy. */
  describe(result: Result): string;
  /** Hears of each edit at once. */
  onEdit?(): void;
  /** Hears of the latest text's result, or of `undefined` if it is bad. */
  onChecked?(result: Result | undefined): void;
}

const CHARACTERS_AROUND = 24;

function excerpt(text: string, line: number, column: number): HTMLElement {
  const characters = [...(text.split("\n")[line - 1] ?? "")];
  const before = characters.slice(Math.max(0, column - 1 - CHARACTERS_AROUND), column - 1).join("");
  const after = characters.slice(column, column + CHARACTERS_AROUND).join("");
  return h("pre", { ariaHidden: "true" }, before, h("mark", {}, characters[column - 1] ?? " "), after);
}

export class PolicyEditor<Result> {
  readonly #options: EditorOptions<Result>;
  readonly #input: HTMLTextAreaElement;
  readonly #verdict: Element;
  #latestCheck = 0;

  constructor(options: EditorOptions<Result>) {
    const { root, examples, onEdit } = options;
    this.#options = options;
    this.#input = root.querySelector("textarea") as HTMLTextAreaElement;
    this.#verdict = root.querySelector(".verdict") as Element;
    this.text ||= Object.values(examples)[0] ?? "";

    const edited = (): void => {
      onEdit?.();
      this.check();
    };
    this.#input.oninput = edited;
    for (const [title, text] of Object.entries(examples)) {
      const onclick = (): void => {
        this.text = text;
        edited();
      };
      root.querySelector(".examples")?.append(h("button.small", { type: "button", onclick }, title));
    }
  }

  get text(): string {
    return this.#input.value;
  }

  set text(text: string) {
    this.#input.value = text;
  }

  /** Resolves to whether the policy is good. If it is not, the focus goes there. */
  async validate(): Promise<boolean> {
    const good = await this.check();
    if (!good) this.#input.focus();
    return good;
  }

  /** Resolves to whether the policy is good. */
  async check(): Promise<boolean> {
    const { check, describe, onChecked } = this.#options;
    const { text } = this;
    const turn = ++this.#latestCheck;
    const [outcome] = await Promise.allSettled([check(text)]);
    const good = outcome.status === "fulfilled";
    if (turn !== this.#latestCheck) return good;

    this.#input.ariaInvalid = String(!good);
    if (good) fill(this.#verdict, h("p.hint", {}, describe(outcome.value)));
    else this.#showError(text, outcome.reason);
    onChecked?.(good ? outcome.value : undefined);
    return good;
  }

  #showError(text: string, error: unknown): void {
    const { line, column } = error instanceof AbkeError ? error : {};
    notify(this.#verdict, "bad", messageOf(error), line !== undefined && excerpt(text, line, column ?? 1));
  }
}
