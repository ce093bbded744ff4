/** What `abke/hazmat` saves on elements that stay decoded, against the same calls on compressed bytes. */

import { type Curve, loadCurve } from "abke/hazmat";
import { type Case, ms, range, type Suite, times } from "../case.js";
import { timeEach } from "../clock.js";
import { BATCH } from "./arithmetic.js";

function operands({ Zr, G1, G2, GT }: Curve) {
  const k = Zr.random();
  const [p, q] = [G1.generator.mul(k), G2.generator.mul(k)];
  const x = GT.pairing(p, q);
  return { k, p, q, x, bytes: { p: p.toBytes(), q: q.toBytes(), x: x.toBytes() } };
}

type Calls = (curve: Curve, given: ReturnType<typeof operands>) => [onBytes: () => unknown, decoded: () => unknown];

/** Each sample makes `repeats` calls of each kind, and a call does `operations` operations. */
function compare(name: string, repeats: number, calls: Calls, operations = 1): Case {
  return {
    name,
    async setUp(context) {
      const curve = await loadCurve(context.curve);
      const [onBytes, onElements] = calls(curve, operands(curve));
      const time = (call: () => unknown): Promise<number> => timeEach(repeats * operations, () => range(repeats, call));
      return async () => {
        const [bytes, decoded] = [await time(onBytes), await time(onElements)];
        return { "on bytes": ms(bytes), decoded: ms(decoded), speed: times(bytes / decoded) };
      };
    },
  };
}

const batch: Calls = (curve, { k, p, bytes }) => {
  const [scalars, points, compressed] = [range(BATCH, () => k), range(BATCH, () => p), range(BATCH, () => bytes.p)];
  return [() => curve.g1MulMany(compressed, scalars), () => curve.G1.mulMany(points, scalars)];
};

export function elementsSuite(): Suite {
  return {
    id: "arithmetic-elements",
    title: "Arithmetic, on elements that stay decoded",
    about:
      "The time for one operation of abke/hazmat, called from JavaScript, on compressed bytes and on decoded elements.",
    tables: [["on bytes", "decoded", "speed"]],
    cases: [
      compare("G1 addition", 50, (curve, { p, bytes }) => [() => curve.g1Sum([bytes.p, bytes.p]), () => p.add(p)]),
      compare("G1 multiplication, alone", 20, (curve, { k, p, bytes }) => [
        () => curve.g1Mul(bytes.p, k),
        () => p.mul(k),
      ]),
      compare(`G1 multiplication, each of ${BATCH}`, 1, batch, BATCH),
      compare("G2 multiplication, alone", 10, (curve, { k, q, bytes }) => [
        () => curve.g2Mul(bytes.q, k),
        () => q.mul(k),
      ]),
      compare("GT multiplication", 20, (curve, { x, bytes }) => [() => curve.gtMul(bytes.x, bytes.x), () => x.mul(x)]),
      compare("GT power", 5, (curve, { k, x, bytes }) => [() => curve.gtPow(bytes.x, k), () => x.pow(k)]),
      compare("Pairing, repeated G2 point", 5, (curve, { p, q, bytes }) => [
        () => curve.pairing(bytes.p, bytes.q),
        () => curve.GT.pairing(p, q),
      ]),
    ],
  };
}
