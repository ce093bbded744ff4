import { Policy } from "abke/abe";
import { afterEach, expect, test, vi } from "vitest";
import { normalize } from "../../dist/engine/normalize.js";

const characters = Array.from({ length: 0x110000 }, (_, code) => String.fromCodePoint(code));
const marks = characters.filter((character) => /\p{M}/u.test(character));
const moves = (character) => `\u0345${character}\u0334`.normalize("NFD")[0] !== "\u0345";
const movingMarks = marks.filter(moves);

afterEach(() => vi.restoreAllMocks());

test("every character that normalising can move is one that a run is made of", () => {
  expect(characters.filter(moves)).toEqual(movingMarks);
});

test("the result is the platform's, for any long run of marks", () => {
  let seed = 1;
  const pick = (items) => {
    seed = (seed * 48271) % 0x7fffffff;
    return items[seed % items.length];
  };
  for (const pool of [movingMarks, marks, [..."\u0301\u0316\u0323\u0344\u0345\u0f73\u0b47\u0b3e"]]) {
    for (let round = 0; round < 40; round++) {
      const run = () => pick([..."aǘᾳ한\u1100"]) + Array.from({ length: 20 + 10 * round }, () => pick(pool)).join("");
      const text = run() + run();
      expect(normalize(text)).toBe(text.normalize());
    }
  }
});

test("the engine never asks the platform to order a long run", async () => {
  const [above, below] = ["\u0301".repeat(5000), "\u0316".repeat(5000)];
  const platform = vi.spyOn(String.prototype, "normalize");
  const parsed = await Policy.parse(`name == "x${above}${below}"`);
  const asked = platform.mock.contexts.map(String).filter((text) => text.length > 256);
  expect(new Set(asked)).toEqual(new Set([`x${below}${above}`]));
  expect(String(parsed)).toBe(`name == "x${below}${above}"`);
});
