import { readFileSync } from "node:fs";
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { Authority, AuthorityPublicKey, RetrievalKey, SecretKey, TransformKey } from "abke/abe";

export const CLASSES = { Authority, AuthorityPublicKey, SecretKey, TransformKey, RetrievalKey };

const CURVES = ["bls12-381", "bn254"];

/** Each scheme and placement, with a goal that picks it. */
const VARIANTS = [
  ["ac17-lu", "OE", "encrypt"],
  ["ac17-lu", "OK", "keygen"],
  ["ac17", "OE", "encrypt"],
  ["ac17", "OK", "keygen"],
  ["ac17", "OD", "decrypt"],
  ["wat11-i", "OE", "keygen+encrypt"],
  ["wat11-i", "OK", "keygen"],
  ["wat11-iv", "OE", "encrypt+decrypt"],
  ["wat11-iv", "OK", "keygen"],
  ["wat11-iv-g2", "only", "decrypt"],
  ["rw13", "OE", "decrypt"],
  ["rw13", "OK", "keygen"],
];

const on = (curve, variants) =>
  variants.map(([scheme, placement, optimize]) => ({ curve, scheme, placement, optimize }));

/** The first of each scheme's variants in this list. */
const oneOfEach = (variants) =>
  variants.filter(([scheme], index) => variants.findIndex(([other]) => other === scheme) === index);

/** The curves for encryption alone run each scheme in one placement, to keep the tests short. */
export const SUITES = [
  ...CURVES.flatMap((curve) => on(curve, VARIANTS)),
  ...on("bls12-446", oneOfEach(VARIANTS)),
  ...on("bn446", oneOfEach(VARIANTS.toReversed())),
  ...on("bn382", oneOfEach(VARIANTS)),
];

export const fixtureUrl = ({ curve, scheme, placement }) =>
  new URL(`../fixtures/encryption/${curve}.${scheme}.${placement}.json`, import.meta.url);
export const readFixture = (suite) => JSON.parse(readFileSync(fixtureUrl(suite), "utf8"));

export const fromBase64 = (text) => new Uint8Array(Buffer.from(text, "base64"));
export const text = (bytes) => new TextDecoder().decode(bytes);

/** An element of GT on BLS12-381: (t + w)/(t − w) is written as t, high part first. */
export function encodeTarget({ c0, c1 }) {
  const { Fp6 } = bls12_381.fields;
  const t = Fp6.div(Fp6.add(c0, Fp6.ONE), c1);
  const parts = [t.c2, t.c1, t.c0].flatMap((part) => [part.c1, part.c0]);
  return Buffer.from(parts.map((part) => part.toString(16).padStart(96, "0")).join(""), "hex");
}

/** The code that a call fails with, or `undefined`. */
export const codeOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => error.code ?? error,
  );
