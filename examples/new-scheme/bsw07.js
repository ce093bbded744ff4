// The ciphertext-policy scheme of Bethencourt, Sahai and Waters (S&P 2007), for an asymmetric pairing.
//
// It is for study. A message is an element of GT, and nothing here detects a changed ciphertext: `abke/abe` does.
// G1 and G2 are written additively, with generators g and h, and H is an attribute hashed to G1.

/** @import { Curve, Point, Scalar, TargetElement } from "abke/hazmat" */
/** @typedef {{ gBeta: Point<"G1">, eAlpha: TargetElement }} PublicKey */
/** @typedef {{ alpha: Scalar, beta: Scalar }} MasterKey */
/** @typedef {{ inG1: Point<"G1">, inG2: Point<"G2"> }} Part */
/** @typedef {{ d: Point<"G2">, parts: Map<string, Part> }} SecretKey */
/** @typedef {{ policy: string, masked: TargetElement, c: Point<"G1">, rows: Part[] }} Ciphertext */

/**
 * @param {Curve} curve
 * @param {import("abke").Schema} [schema]
 */
export function bsw07({ name, Zr, G1, G2, GT, sharing }, schema) {
  const [g, h] = [G1.generator, G2.generator];
  /** @param {string} attribute */
  const hashed = (attribute) => G1.hash(attribute, `abke-example-bsw07-${name}`);

  return {
    /** @returns {{ publicKey: PublicKey, masterKey: MasterKey }} */
    setup() {
      const [alpha, beta] = [Zr.random(), Zr.random()];
      return { publicKey: { gBeta: g.mul(beta), eAlpha: GT.pairing(g, h).pow(alpha) }, masterKey: { alpha, beta } };
    },

    /**
     * Every part of a key holds the same r, and no other key does. That is why two keys cannot be pooled.
     * @param {MasterKey} masterKey
     * @param {import("abke").Values | string[]} values
     * @returns {SecretKey}
     */
    keygen({ alpha, beta }, values) {
      const r = Zr.random();
      const gR = g.mul(r);
      const parts = new Map();
      for (const attribute of sharing.attributes(values, schema)) {
        const t = Zr.random();
        parts.set(attribute, { inG1: gR.add(hashed(attribute).mul(t)), inG2: h.mul(t) });
      }
      return { d: h.mul(alpha.add(r).div(beta)), parts };
    },

    /**
     * @param {PublicKey} publicKey
     * @param {string} policy
     * @param {TargetElement} message
     * @returns {Ciphertext}
     */
    encrypt({ gBeta, eAlpha }, policy, message) {
      const s = Zr.random();
      const shared = sharing.share(s, policy, schema);
      const rows = shared.rows.map(({ attribute, share }) => ({
        inG1: hashed(attribute).mul(share),
        inG2: h.mul(share),
      }));
      return { policy: shared.policy, masked: message.mul(eAlpha.pow(s)), c: gBeta.mul(s), rows };
    },

    /**
     * Throws NOT_SATISFIED for a key that does not meet the policy.
     * @param {SecretKey} secretKey
     * @param {Ciphertext} ciphertext
     * @returns {TargetElement}
     */
    decrypt({ d, parts }, { policy, masked, c, rows }) {
      // A row with the share λ gives e(r·g + t·H, λ·h) / e(λ·H, t·h) = e(g, h)^(rλ), and the coefficients turn λ into s.
      /** @type {[Point<"G1">, Point<"G2">][]} */
      const pairs = [];
      for (const { row, attribute, coefficient } of sharing.coefficients(policy, [...parts.keys()], schema)) {
        const [held, sent] = [parts.get(attribute), rows[row]];
        pairs.push([held.inG1.mul(coefficient), sent.inG2], [sent.inG1.mul(coefficient.neg()), held.inG2]);
      }
      // e(c, d) = e(g, h)^(αs + rs).
      const mask = GT.pairing(c, d).div(GT.pairingProduct(pairs));
      return masked.div(mask);
    },
  };
}
