// Reads the worked examples: the inputs that the page gives, and the values that it says follow from them.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { blocksIn } from "../support/markdown.js";
import { bigEndian } from "./notation.js";

const PAGE = readFileSync(new URL("../../docs/formats/examples.md", import.meta.url), "utf8");
const LONGEST_PRINTED_BYTES = 300;

/** Each `name = value` in the blocks of this text. A value may go on in indented lines. */
function entriesIn(text) {
  const blocks = blocksIn(text, "text").join("");
  return Array.from(blocks.matchAll(/^(\S.*?) += (.*(?:\n .*)*)/gm), ([, name, value]) => [name, value]);
}

const squeezed = (text) => text.replace(/\s/g, "");

function printed(value) {
  if (typeof value === "string") return value;
  const bytes = typeof value === "bigint" ? bigEndian(value, 32) : Buffer.from(value.toBytes?.() ?? value);
  if (bytes.length <= LONGEST_PRINTED_BYTES) return bytes.toString("hex");
  return `${bytes.length} bytes with the SHA-256 ${createHash("sha256").update(bytes).digest("hex")}`;
}

/** `given(name)` is an input's text, `bytes(name)` its bytes, and `shown` is every other value in the section. */
export function readExample(heading) {
  const section = PAGE.split(/^## /m).find((text) => text.startsWith(heading));
  const [, inputs, ...steps] = section.split(/^### /m);
  const texts = new Map(entriesIn(inputs));
  return {
    given: (name) => texts.get(name),
    bytes(name) {
      const [, byte, count] = /^(\w\w) × (\d+)$/.exec(texts.get(name));
      return Buffer.alloc(Number(count), byte, "hex");
    },
    shown: entriesIn(steps.join(""))
      .map(([name, value]) => `${name} = ${squeezed(value)}`)
      .sort(),
  };
}

/** Computed values in the form of `shown`. */
export function asShown(values) {
  return Object.entries(values)
    .map(([name, value]) => `${name} = ${squeezed(printed(value))}`)
    .sort();
}
