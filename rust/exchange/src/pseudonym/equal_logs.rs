//! Chaum and Pedersen's proof that two points have one logarithm k to two bases. Its callers hash the challenge.

use abke_curves::Group;

/// The commitments t·base that `response` = t + `challenge`·k answers, if each multiple is k times its base.
pub(super) fn commitments<G: Group>(
    bases: [G; 2],
    multiples: [G; 2],
    challenge: G::Scalar,
    response: G::Scalar,
) -> [G; 2] {
    let products = G::mul_each([bases, multiples].as_flattened(), &[response, response, challenge, challenge]);
    [products[0] - products[2], products[1] - products[3]]
}
