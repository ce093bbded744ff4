// Compiled, and never run, by types.test.js.

import { loadCurve, type Point, type Scalar, type TargetElement } from "abke/hazmat";

const curve = await loadCurve("bn446");
const { Zr, G1, G2, GT, sharing } = curve;
const k: Scalar = Zr.hash("m", "d").mul(2n).invert();
const p: Point<"G1"> = G1.combine([G1.generator, G1.hash("m", "d")], [k, 1n]);
const q: Point<"G2"> = G2.generator.mul(k);
const x: TargetElement = GT.pairingProduct([[p, q]]).div(GT.one);
curve.gtDiv(curve.gtPow(x.toBytes(), k), curve.pairing(curve.g1Mul(p.toBytes(), 1n), curve.g2));
// @ts-expect-error: another group
p.add(q);
// @ts-expect-error: G1 comes first
GT.pairing(q, p);
// @ts-expect-error: bytes must be decoded first
G1.sum([curve.g1]);
// @ts-expect-error: this takes bytes
curve.g1Mul(p, k);
// @ts-expect-error: a number is no scalar
x.pow(2);

const schema = { nurse: "flag", level: { type: "uint", bits: 4 } } as const;
const { policy, rows } = sharing.share(k, "nurse and level > 2", schema);
for (const { row, coefficient } of sharing.coefficients(policy, sharing.attributes({ level: 3 }, schema), schema)) {
  rows[row]?.share.mul(coefficient);
}
sharing.attributes(["any"]);
// @ts-expect-error: no such field
sharing.attributes({ level: 3, nruse: true }, schema);
// @ts-expect-error: these are values, and not their labels
sharing.coefficients(policy, { nurse: true });
