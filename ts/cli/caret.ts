import { AbkeError } from "../engine/errors.js";
import { printable } from "./io/display.js";

/** How many characters are shown on each side of a fault. */
const CONTEXT = 36;

const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/gu;

/** The terminal cells that text takes, near enough to place a caret. */
function widthOf(text: string): number {
  return [...text.replace(/[\p{Mn}\p{Cf}]/gu, "").replace(WIDE, "  ")].length;
}

/** An error in a policy, with two more lines that point at it. */
export class PolicyFault extends AbkeError {
  readonly excerpt: readonly string[];

  constructor({ code, message, line = 1, column = 1 }: AbkeError, policy: string) {
    super(code, message, { line, column });
    const characters = [...(policy.split(/\r\n?|[\n\u0085\u2028\u2029]/)[line - 1] ?? "").replaceAll("\t", " ")];
    const [start, fault, end] = [Math.max(0, column - 1 - CONTEXT), column - 1, column - 1 + CONTEXT];
    const before = printable((start ? "…" : "") + characters.slice(start, fault).join(""));
    const after = characters.slice(fault, end).join("") + (end < characters.length ? "…" : "");
    this.excerpt = [`  ${before}${after}`, `  ${" ".repeat(widthOf(before))}^`];
  }
}
