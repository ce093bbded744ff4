import { readFileSync } from "node:fs";
import { loadCurve } from "abke/hazmat";
import { describe, expect, test } from "vitest";
import { CURVES } from "../../dist/engine/generated/registry.js";
import { bsw07 } from "../../examples/new-scheme/bsw07.js";
import { node } from "../support/programs.js";

const page = readFileSync(new URL("../../docs/hazmat.md", import.meta.url), "utf8");
const blocksOf = (language) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms")), ([, text]) => text);

describe.each(Object.keys(CURVES))("the example scheme on %s", async (name) => {
  const curve = await loadCurve(name);
  const schema = { doctor: "flag", cardiology: "flag", on_duty: "flag", level: { type: "uint", bits: 2 } };
  const { setup, keygen, encrypt, decrypt } = bsw07(curve, schema);
  const { publicKey, masterKey } = setup();
  const message = publicKey.eAlpha.pow(curve.Zr.random());
  const ciphertext = encrypt(publicKey, "doctor and 2 of (cardiology, on_duty, level >= 3)", message);
  const opens = (key) => decrypt(key, ciphertext).equals(message);
  const enough = { doctor: true, cardiology: true, level: 3 };

  test("opens for a key that meets the policy, unless it is another authority's", () => {
    expect(opens(keygen(masterKey, enough))).toBe(true);
    expect(opens(keygen(setup().masterKey, enough))).toBe(false);
  });

  test("refuses two keys that each fall short, and gives them noise when they are pooled", () => {
    const keys = [
      { ...enough, level: 2 },
      { on_duty: true, level: 0 },
    ].map((values) => keygen(masterKey, values));
    for (const key of keys) expect(() => opens(key)).toThrow(expect.objectContaining({ code: "NOT_SATISFIED" }));
    const parts = new Map(keys.flatMap((key) => [...key.parts]));
    for (const { d } of keys) expect(opens({ d, parts })).toBe(false);
  });
});

test("the example prints what the manual shows", async () => {
  expect(await node(["examples/new-scheme/main.js", "bls12-446"])).toEqual({ stdout: blocksOf("text")[0], stderr: "" });
});

test("the manual's code prints what its comments say", async () => {
  const code = blocksOf("js").join("");
  const promised = Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), ([, line]) => `${line}\n`);
  expect(promised).not.toEqual([]);
  expect(await node(["--input-type=module", "-e", code])).toEqual({ stdout: promised.join(""), stderr: "" });
});
