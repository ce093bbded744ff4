/** `abke/hazmat` beside other libraries. All start from compressed points, check them, and compress any that result. */

import type { CurveName } from "abke";
import { type Curve, loadCurve } from "abke/hazmat";
import { type Case, ms, range, type Suite } from "../case.js";
import { stopwatch } from "../clock.js";
import { loadMcl, type Mcl, mclOperands } from "../mcl.js";

const HAS_MCL: CurveName[] = ["bls12-381", "bn254"];

export const BATCH = 200;

/** More than the 256 points of G2 that hazmat keeps prepared. */
const FRESH_POINTS = 300;

/** Does some operations, and says how many. */
type Work = () => number;

type Operation = "fresh pairing" | "repeated pairing" | "one G1" | "many G1" | "many G2";

const repeat = (count: number, operation: () => unknown): Work => {
  return () => range(count, operation).length;
};

function ours(curve: Curve, operation: Operation): Work {
  const scalars = range(operation === "fresh pairing" ? FRESH_POINTS : BATCH, () => curve.randomScalar());
  const inG1 = (): Uint8Array[] =>
    curve.g1MulMany(
      scalars.map(() => curve.g1),
      scalars,
    );
  const inG2 = (): Uint8Array[] =>
    curve.g2MulMany(
      scalars.map(() => curve.g2),
      scalars,
    );
  const k = curve.randomScalar();
  const p = curve.g1Mul(curve.g1, k);
  if (operation === "one G1") return repeat(20, () => curve.g1Mul(p, k));
  if (operation === "repeated pairing") return repeat(4, () => curve.pairing(p, curve.g2));
  const points = operation === "many G1" ? inG1() : inG2();
  if (operation === "many G1") return () => curve.g1MulMany(points, scalars).length;
  if (operation === "many G2") return () => curve.g2MulMany(points, scalars).length;
  let next = 0;
  return repeat(4, () => curve.pairing(p, points[next++ % points.length] as Uint8Array));
}

function byMcl(mcl: Mcl, operation: Operation): Work {
  const { k, p, q } = mclOperands(mcl, 0);
  const decoder = <Point extends { deserialize(bytes: Uint8Array): void }>(point: Point, encoded: Uint8Array) => {
    return (): Point => {
      point.deserialize(encoded);
      return point;
    };
  };
  const [g1, g2] = [decoder(new mcl.G1(), p.serialize()), decoder(new mcl.G2(), q.serialize())];
  if (operation === "fresh pairing") return repeat(4, () => mcl.pairing(g1(), g2()).serialize());
  if (operation === "many G2") return repeat(10, () => mcl.mul(g2(), k).serialize());
  if (operation !== "repeated pairing") return repeat(20, () => mcl.mul(g1(), k).serialize());
  const prepared = new mcl.PrecomputedG2(q);
  return repeat(4, () => mcl.finalExp(mcl.precomputedMillerLoop(g1(), prepared)).serialize());
}

/** It has no compressed form for BN254, so it sits that curve out. */
async function byNoble(curve: Curve, operation: Operation): Promise<Work | undefined> {
  if (curve.name !== "bls12-381") return undefined;
  const { G1, G2, pairing } = (await import("@noble/curves/bls12-381.js")).bls12_381;
  const k = curve.randomScalar();
  const [p, q] = [curve.g1Mul(curve.g1, k), curve.g2Mul(curve.g2, k)];
  const [g1, g2] = [() => G1.Point.fromBytes(p), () => G2.Point.fromBytes(q)];
  if (operation === "fresh pairing") return repeat(1, () => pairing(g1(), g2()));
  if (operation === "many G2") return repeat(1, () => g2().multiply(k).toBytes());
  if (operation !== "repeated pairing") return repeat(2, () => g1().multiply(k).toBytes());
  const decoded = g2();
  return repeat(1, () => pairing(g1(), decoded));
}

function timeWork(work: Work | undefined): number | undefined {
  const read = stopwatch();
  const count = work?.();
  return count && read() / count;
}

function compare(name: string, operation: Operation): Case {
  return {
    name,
    async setUp(context) {
      const curve = await loadCurve(context.curve);
      const abke = ours(curve, operation);
      const mcl = HAS_MCL.includes(curve.name) ? byMcl(await loadMcl(curve.name), operation) : undefined;
      const noble = await byNoble(curve, operation);
      return async () => ({ abke: ms(timeWork(abke)), "mcl-wasm": ms(timeWork(mcl)), noble: ms(timeWork(noble)) });
    },
  };
}

export function arithmeticSuite(): Suite {
  return {
    id: "arithmetic-bytes",
    title: "Arithmetic, from bytes",
    about:
      "One operation on the curve, beside the other libraries that have that curve. Each decompresses its points and " +
      "checks their subgroup. A repeated point of G2 is decoded once by each, and abke and mcl also keep its lines.",
    tables: [["abke", "mcl-wasm", "noble"]],
    charts: [{ columns: ["abke", "mcl-wasm", "noble"], scaleEachRow: true }],
    cases: [
      compare("Pairing, fresh G2 point", "fresh pairing"),
      compare("Pairing, repeated G2 point", "repeated pairing"),
      compare("G1 multiplication, alone", "one G1"),
      compare(`G1 multiplication, each of ${BATCH}`, "many G1"),
      compare(`G2 multiplication, each of ${BATCH}`, "many G2"),
    ],
  };
}
