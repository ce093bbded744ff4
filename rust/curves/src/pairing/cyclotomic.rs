//! Powers in the cyclotomic subgroup, of order p⁴ − p² + 1, where a square is cheap and the conjugate is the inverse.

use ark_ff::biginteger::arithmetic::find_naf;

use super::quartic::{Quartic, conjugate};
use super::{Engine, Spread};
use crate::ladder::{Selection, Summand};
use crate::lanes::{Batch, Quad};
use crate::simd::Lanes;

impl<E: Engine> Spread<E> {
    /// This divided by `other`, which must have norm 1, so that its conjugate is its inverse.
    pub fn over(&self, other: &Self) -> Self {
        self.times(&other.conjugate())
    }

    /// The square of A + B·w + C·w² is (3A² − 2Ā) + (3s·C² + 2B̄)·w + (3B² − 2C̄)·w² (Granger and Scott, 2010).
    /// Outside the cyclotomic subgroup that formula gives something other than the square.
    #[inline(never)]
    fn cyclotomic_square(&self) -> Self {
        let [a, b, c] = &self.0;
        let part = |square: &Quartic<E>, old: &Quartic<E>, factor: i32| {
            let factors = conjugate(Lanes::splat(factor));
            Quartic(
                Quad::linear([&square.0, &old.0], |[square, old]| square + square + square + old * factors).shrunk(),
            )
        };
        Self([part(&a.squared(), a, -2), part(&c.squared().times_s(), b, 2), part(&b.squared(), c, -2)])
    }

    /// Raises an element of the cyclotomic subgroup to a power other than zero. The time depends on the exponent, so it
    /// must be public.
    #[inline(never)]
    pub fn public_power(&self, exponent: u128) -> Self {
        let digits = find_naf(&[exponent as u64, (exponent >> 64) as u64, 0]);
        digits.iter().rev().skip(1).fold(*self, |power, digit| match digit {
            0 => power.cyclotomic_square(),
            1 => power.cyclotomic_square().times(self),
            _ => power.cyclotomic_square().over(self),
        })
    }
}

impl<E: Engine> Summand for Spread<E> {
    fn neutral() -> Self {
        Self::one()
    }

    fn doubled(&self) -> Self {
        self.cyclotomic_square()
    }

    fn added(&self, other: &Self) -> Self {
        self.times(other)
    }

    fn endomorphism(all: &[Self]) -> Vec<Self> {
        all.iter().map(Self::frobenius_map(4)).collect()
    }

    /// There is one element and so one exponent, whose digit must be in all four lanes.
    fn look_up(powers: &[Self], digit: Lanes) -> Self {
        let selection @ Selection { is_zero, is_negative, .. } = Selection::of(digit);
        let power = Self::pick(&selection.masks(), |index| &powers[index]);
        let (inverse, one) = (power.conjugate(), Self::one());
        Self::pick(&[is_negative ^ Lanes::splat(-1), is_negative, is_zero], |index| [&power, &inverse, &one][index])
    }
}
