//! Runs of squarings in the cyclotomic subgroup, with the three parts of one element in three lanes.
//!
//! With s = w³, an element is A + B·w + C·w² over Fp4 = Fp2[s]. Its square is, by Granger and Scott (2010),
//! (3A² − 2Ā) + (3s·C² + 2B̄)·w + (3B² − 2C̄)·w².

use ark_ff::{CyclotomicMultSubgroup, Field, Fp6};

use super::{Engine, Fq12};
use crate::field::Ring;
use crate::lanes::{Batch, Quad, Quad2};
use crate::simd::Lanes;

/// Each squaring doubles the size of a coefficient. With ξ = 1 + i, four of them take it to at most 310p.
const SQUARINGS_BETWEEN_REDUCTIONS: u32 = 4;
/// A shorter run does not pay for the way into the lanes and back.
const SHORTEST_RUN: u32 = 4;

/// A public power, for an exponent with few ones.
pub fn sparse_power<E: Engine>(base: &Fq12<E>, exponent: u64) -> Fq12<E> {
    let mut result = Fq12::<E>::ONE;
    let (mut square, mut rest) = (*base, exponent);
    while rest != 0 {
        square = square_repeatedly::<E>(&square, rest.trailing_zeros());
        result = if rest == exponent { square } else { result * square };
        rest = (rest >> rest.trailing_zeros()) - 1;
    }
    result
}

fn square_repeatedly<E: Engine>(value: &Fq12<E>, times: u32) -> Fq12<E> {
    if times < SHORTEST_RUN {
        return (0..times).fold(*value, |value, _| value.cyclotomic_square());
    }
    // Each lane holds u + v·s.
    let (even, odd) = (&value.c0, &value.c1);
    let mut u = Quad2::gather([&even.c0, &odd.c0, &even.c1, &even.c0]);
    let mut v = Quad2::gather([&odd.c1, &even.c2, &odd.c2, &odd.c1]);
    for done in 0..times {
        if done > 0 && done % SQUARINGS_BETWEEN_REDUCTIONS == 0 {
            (u, v) = (u.times_real(&Quad::unit()), v.times_real(&Quad::unit()));
        }
        // (u + v·s)² = p + q·s, for p = u² + ξv² and q = 2uv.
        let uv = u.times(&v);
        let xi_uv = E::times_xi(&uv);
        let p = u.plus(&v).times(&u.plus(&E::times_xi(&v))).minus(&uv.plus(&xi_uv));
        let (q, xi_q) = (uv.scaled::<2>(), xi_uv.scaled::<2>());
        (u, v) = (recombine::<E>(&p, &xi_q, &u, [-2, 2, -2, -2]), recombine::<E>(&q, &p, &v, [2, -2, 2, 2]));
    }
    let (u, v) = (u.scatter(), v.scatter());
    Fq12::<E>::new(Fp6::new(u[0], u[2], v[1]), Fp6::new(u[1], v[0], v[2]))
}

/// 3·(plain's A, turned's C, plain's B) + factors·old.
fn recombine<E: Engine>(
    plain: &Quad2<E::Fq2Config>,
    turned: &Quad2<E::Fq2Config>,
    old: &Quad2<E::Fq2Config>,
    factors: [i32; 4],
) -> Quad2<E::Fq2Config> {
    let limb = |[plain, turned, old]: [Lanes; 3]| {
        plain.shuffle::<0, 6, 1, 0>(turned) * Lanes::splat(3) + old * Lanes::new(factors)
    };
    Quad2 {
        real: Quad::linear([&plain.real, &turned.real, &old.real], limb),
        imaginary: Quad::linear([&plain.imaginary, &turned.imaginary, &old.imaginary], limb),
    }
}
