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

    /// This times 1 + a·wᵉ + b·w³. Since w⁶ = ξ, a term past w⁵ joins a lower power, with a factor ξ.
    /// Each coefficient has a reduced sum added to it, so it grows by about p.
    #[inline(never)]
    pub fn times_line(&self, [a, b]: &[FourFq2<E>; 2]) -> Self {
        let f = &self.0;
        let (xi_a, xi_b) = (E::times_xi(a), E::times_xi(b));
        Self(core::array::from_fn(|power| {
            let term = |shift: usize, plain, wrapped| {
                (&f[(power + 6 - shift) % 6], if power < shift { wrapped } else { plain })
            };
            f[power].plus(&Quad2::sum_of_products(term(E::LINE_POWER, a, &xi_a), &[term(3, b, &xi_b)]))
        }))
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
