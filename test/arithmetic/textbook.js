// The three curves that no library here has, from docs/formats.md alone: affine points and Miller's algorithm as a
// textbook gives them, on @noble/curves' generic fields. Points are [x, y], and the identity is `undefined`.

import { hash_to_field } from "@noble/curves/abstract/hash-to-curve.js";
import { tower12 } from "@noble/curves/abstract/tower.js";
import { sha256 } from "@noble/hashes/sha2.js";

const sumOfBits = (...bits) => bits.reduce((sum, bit) => sum + 2n ** BigInt(bit), 0n);

export const PARAMETERS = {
  "bls12-446": { x: sumOfBits(73) - sumOfBits(75, 63, 57, 50, 17, 0), b: 1n, xi: [1n, 1n] },
  bn446: { x: sumOfBits(110, 36, 0), b: 257n, xi: [16n, 1n] },
  bn382: { x: -sumOfBits(94, 78, 67, 64, 48, 0), b: 2n, xi: [1n, 1n] },
};

const bitsAfterTheFirst = (n) => [...(n < 0n ? -n : n).toString(2).slice(1)].map(Number);

/** The group law of y² = x³ + b over `F`, for any b. */
function groupLaw(F) {
  const slope = ([x1, y1], [x2, y2]) =>
    F.eql(x1, x2) ? F.div(F.mul(F.sqr(x1), 3n), F.add(y1, y1)) : F.div(F.sub(y2, y1), F.sub(x2, x1));
  const negate = (P) => P && [P[0], F.neg(P[1])];
  function add(P, Q) {
    if (!P || !Q) return P ?? Q;
    if (F.eql(P[0], Q[0]) && F.is0(F.add(P[1], Q[1]))) return undefined;
    const m = slope(P, Q);
    const x = F.sub(F.sub(F.sqr(m), P[0]), Q[0]);
    return [x, F.sub(F.mul(m, F.sub(P[0], x)), P[1])];
  }
  function times(P, k) {
    if (k <= 0n) return k ? negate(times(P, -k)) : undefined;
    return bitsAfterTheFirst(k).reduce((sum, bit) => add(add(sum, sum), bit ? P : undefined), P);
  }
  return { slope, negate, add, times, sum: (points) => points.reduce(add, undefined) };
}

/** High part first. */
const parts = (element) => (typeof element === "bigint" ? [element] : [element.c1, element.c0]);

function group(F, Fp, b, cofactor) {
  const law = groupLaw(F);
  const number = (value) => F.mul(F.ONE, Fp.create(value));
  const g = (x) => F.add(F.mul(F.sqr(x), x), b);
  const norm = (value) => parts(value).reduce((sum, part) => Fp.add(sum, Fp.sqr(part)), 0n);
  const isSquare = (value) => Fp.pow(F === Fp ? value : norm(value), Fp.ORDER / 2n) <= 1n;
  const isLarger = (y) => parts(y).find((part) => part !== 0n) > Fp.ORDER / 2n;
  const withSign = (value, odd) => (F.isOdd(value) === odd ? value : F.neg(value));
  const write = (element) => parts(element).map((part) => part.toString(16).padStart(2 * Fp.BYTES, "0"));

  /** The point at x with the smaller y, if there is one. */
  function pointAt(x) {
    const y = isSquare(g(x)) ? F.sqrt(g(x)) : undefined;
    return y === undefined ? undefined : [x, isLarger(y) ? F.neg(y) : y];
  }

  function encode(P) {
    const bytes = Buffer.from(write(P?.[0] ?? F.ZERO).join(""), "hex");
    bytes[0] |= !P ? 0x40 : isLarger(P[1]) ? 0xc0 : 0x80;
    return new Uint8Array(bytes);
  }

  let generator;
  for (let x = 1n; !generator; x++) generator = law.times(pointAt(number(x)), cofactor);

  // RFC 9380, appendix H.1.
  const h = (Z) => F.neg(F.div(F.mul(F.sqr(Z), 3n), F.mul(g(Z), 4n)));
  const middleOf = (Z) => F.neg(F.div(Z, number(2n)));
  const suits = (Z) => !F.is0(g(Z)) && isSquare(h(Z)) && (isSquare(g(Z)) || isSquare(g(middleOf(Z))));
  const Z = [1n, -1n, 2n, -2n].map(number).find(suits);

  // RFC 9380, §6.6.1.
  function map(u) {
    const [t, slope] = [F.mul(F.sqr(u), g(Z)), F.mul(F.sqr(Z), 3n)];
    const [plus, minus] = [F.add(F.ONE, t), F.sub(F.ONE, t)];
    const offset = F.div(F.mul(u, withSign(F.sqrt(F.neg(F.mul(g(Z), slope))), false)), plus);
    const third = F.sub(Z, F.div(F.mul(F.mul(g(Z), 4n), F.sqr(F.div(plus, minus))), slope));
    const x = [F.sub(middleOf(Z), offset), F.add(middleOf(Z), offset), third].find((x) => isSquare(g(x)));
    return [x, withSign(F.sqrt(g(x)), F.isOdd(u))];
  }

  /** `hash_to_curve`, short of clearing the cofactor. */
  function hash(message, DST) {
    const options = { DST, p: Fp.ORDER, m: parts(b).length, k: 128, expand: "xmd", hash: sha256 };
    return law.sum(hash_to_field(message, 2, options).map(([c0, c1]) => map(F === Fp ? c0 : { c0, c1 })));
  }

  return { ...law, generator, number, pointAt, write, encode, hash };
}

export function textbookCurve(name) {
  const { x, b, xi } = PARAMETERS[name];
  const isBls = name.startsWith("bls");
  const at = (...coefficients) => coefficients.reduce((sum, next) => sum * x + BigInt(next), 0n);
  const r = isBls ? at(1, 0, -1, 0, 1) : at(36, 36, 18, 6, 1);
  const p = isBls ? (at(1, -2, 1) / 3n) * r + x : at(36, 36, 24, 6, 1);
  const unused = () => undefined;
  const options = { ORDER: p, X_LEN: 128, FP2_NONRESIDUE: xi, Fp2mulByB: unused, Fp12finalExponentiate: unused };
  const { Fp, Fp2, Fp6, Fp12 } = tower12(options);

  const twistB = Fp2[isBls ? "mul" : "div"](Fp2.fromBigTuple([b, 0n]), Fp2.fromBigTuple(xi));
  const G1 = group(Fp, Fp, b, isBls ? at(1, -2, 1) / 3n : 1n);
  const G2 = group(Fp2, Fp, twistB, isBls ? at(1, -4, 5, 0, -4, 6, -4, -4, 13) / 9n : 2n * p - r);

  const lift = (c0) => ({ c0: { ...Fp6.ZERO, c0 }, c1: Fp6.ZERO });
  const w = { c0: Fp6.ZERO, c1: Fp6.ONE };
  const scales = [2n, 3n].map((power) => Fp12.pow(isBls ? Fp12.inv(w) : w, power));
  const untwist = (Q) => Q.map((part, index) => Fp12.mul(lift(part), scales[index]));
  const frobenius = (Q) => Q.map((part) => Fp12.frobeniusMap(part, 1));
  const psi = (Q) => frobenius(untwist(Q)).map((part, index) => Fp12.div(part, scales[index]).c0.c0);

  function pairing(P, onTwist) {
    const E = groupLaw(Fp12);
    const [px, py] = P.map((part) => lift({ c0: part, c1: 0n }));
    const Q = untwist(onTwist);
    let [f, T] = [Fp12.ONE, Q];
    function step(S) {
      f = Fp12.mul(f, Fp12.sub(Fp12.sub(py, T[1]), Fp12.mul(E.slope(T, S), Fp12.sub(px, T[0]))));
      T = E.add(T, S);
    }
    for (const bit of bitsAfterTheFirst(isBls ? x : at(6, 2))) {
      f = Fp12.sqr(f);
      step(T);
      if (bit) step(Q);
    }
    if (x < 0n) [f, T] = [Fp12.inv(f), E.negate(T)];
    if (!isBls) [frobenius(Q), E.negate(frobenius(frobenius(Q)))].forEach(step);

    const unitary = Fp12.div(Fp12.conjugate(f), f);
    const cyclotomic = Fp12.mul(Fp12.frobeniusMap(unitary, 2), unitary);
    const multiple = isBls ? 3n : at(12, 6, 2, 0);
    const power = Fp12.pow(cyclotomic, (p ** 4n - p ** 2n + 1n) / r);
    return Fp12.pow(power, ((multiple % r) + r) % r);
  }

  function encodeTarget({ c0, c1 }) {
    const t = Fp6.div(Fp6.add(c0, Fp6.ONE), c1);
    return new Uint8Array(Buffer.from([t.c2, t.c1, t.c0].flatMap(G2.write).join(""), "hex"));
  }

  const clearG1 = (P) => (isBls ? G1.times(P, 1n - x) : P);
  /** Σ cᵢ·ψⁱ(P). */
  function clearG2(P) {
    const images = [P, psi(P), psi(psi(P)), psi(psi(psi(P)))];
    const factors = isBls ? [at(1, -1, -1), x - 1n, 2n] : [x, 3n * x, x, 1n];
    return G2.sum(factors.map((factor, index) => G2.times(images[index], factor)));
  }

  return { r, Fp, Fp12, G1: { ...G1, clear: clearG1 }, G2: { ...G2, clear: clearG2 }, pairing, encodeTarget };
}
