//! Four elements of Fp12, with one in each lane, and as much of their arithmetic as the Miller loop takes.

use ark_ff::Fp6;

use super::{Engine, FourFq2, Fq12};
use crate::field::Ring;
use crate::lanes::{Batch, Quad2};

/// The coefficients of w⁰ to w⁵.
pub struct Quad12<E: Engine>([FourFq2<E>; 6]);

impl<E: Engine> Quad12<E> {
    pub fn one() -> Self {
        Self(core::array::from_fn(|power| if power == 0 { Ring::unit() } else { Ring::nought() }))
    }

    pub fn shrunk(&self) -> Self {
        Self(self.0.each_ref().map(Batch::shrunk))
    }

    /// This times the line whose g is a + b·w³. Since w⁶ = ξ, a term past w⁵ joins a lower power, with a factor ξ.
    ///
    /// Two coefficients u and v that are w³ apart take three products in Fp2, since g·(u + v·w³) is
    /// a·(u + v)·(1 + w³) + (ξb − a)·v + (b − a)·u·w³.
    #[inline(never)]
    pub fn times_line(&self, [a, b]: &[FourFq2<E>; 2]) -> Self {
        let f = &self.0;
        let (for_v, for_u) = (E::times_xi(b).minus(a), b.minus(a));
        let times_g =
            |u: &FourFq2<E>, v| Quad2::sums_with_a_shared_product((a, &u.plus(v)), [(&for_v, v), (&for_u, u)]);
        let ([g0, g3], [g1, g4], [g2, g5]) = (&times_g(&f[0], &f[3]), &times_g(&f[1], &f[4]), &times_g(&f[2], &f[5]));
        Self(if E::TWIST_MULTIPLIES {
            [f[0].plus(&E::times_xi(g5)), f[1].plus(g0), f[2].plus(g1), f[3].plus(g2), f[4].plus(g3), f[5].plus(g4)]
        } else {
            // Unless it were shrunk, a coefficient would gain a factor ξ with every sixth line.
            let wrapped = E::times_xi(&f[5]).shrunk();
            [wrapped.plus(g0), f[0].plus(g1), f[1].plus(g2), f[2].plus(g3), f[3].plus(g4), f[4].plus(g5)]
        })
    }

    /// Squares by the schoolbook method. Each coefficient of the result comes straight from one reduction, so it is
    /// small again.
    #[inline(never)]
    pub fn squared(&self) -> Self {
        let [f0, f1, f2, f3, f4, f5] = &self.0;
        let [d0, d1, d2, d3, d4] = &[f0, f1, f2, f3, f4].map(Ring::scaled::<2>);
        let [x3, x4, x5] = &[f3, f4, f5].map(E::times_xi);
        Self([
            Quad2::sum_of_products((f0, f0), &[(d1, x5), (d2, x4), (f3, x3)]),
            Quad2::sum_of_products((d0, f1), &[(d2, x5), (d3, x4)]),
            Quad2::sum_of_products((d0, f2), &[(f1, f1), (d3, x5), (f4, x4)]),
            Quad2::sum_of_products((d0, f3), &[(d1, f2), (d4, x5)]),
            Quad2::sum_of_products((d0, f4), &[(d1, f3), (f2, f2), (f5, x5)]),
            Quad2::sum_of_products((d0, f5), &[(d1, f4), (d2, f3)]),
        ])
    }

    /// arkworks nests Fp12 as (w⁰, w², w⁴) + (w⁰, w², w⁴)·w.
    pub fn scatter(&self) -> [Fq12<E>; 4] {
        let f = self.0.each_ref().map(Batch::scatter);
        core::array::from_fn(|lane| {
            let half = |odd: usize| Fp6::new(f[odd][lane], f[odd + 2][lane], f[odd + 4][lane]);
            Fq12::<E>::new(half(0), half(1))
        })
    }
}
