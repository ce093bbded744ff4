//! Powers in the cyclotomic subgroup, of order p⁴ − p² + 1, where a square is cheap and the conjugate is the inverse.

use ark_ff::biginteger::arithmetic::find_naf;

use super::quartic::{Quartic, conjugate};
use super::{Engine, Spread};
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
    pub(super) fn cyclotomic_square(&self) -> Self {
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
        signed_bits(exponent).iter().rev().skip(1).fold(*self, |power, digit| match digit {
            0 => power.cyclotomic_square(),
            1 => power.cyclotomic_square().times(self),
            _ => power.cyclotomic_square().over(self),
        })
    }

    /// This to the powers 1, 2, 4, …, of which there are `count`.
    pub(super) fn squares(&self, count: usize) -> Vec<Self> {
        let mut squares = Vec::with_capacity(count);
        squares.push(*self);
        (1..count).for_each(|index| squares.push(squares[index - 1].cyclotomic_square()));
        squares
    }

    /// [`Self::public_power`], from the [`Self::squares`] of the base. The top signed bit may lie above the exponent's
    /// own, so it takes one more of them than the exponent has bits.
    pub(super) fn public_power_from(squares: &[Self], exponent: u128) -> Self {
        let bits = signed_bits(exponent);
        let top = bits.len() - 1;
        bits[..top].iter().zip(squares).fold(squares[top], |power, (bit, square)| match bit {
            0 => power,
            1 => power.times(square),
            _ => power.over(square),
        })
    }
}

/// The non-adjacent form, least significant first. Its last digit is 1.
fn signed_bits(exponent: u128) -> Vec<i8> {
    find_naf(&[exponent as u64, (exponent >> 64) as u64, 0])
}
