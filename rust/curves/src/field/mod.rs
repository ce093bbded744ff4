//! Fields, one element at a time: arkworks' types over our own kernels.

mod coordinate;
mod fast;
mod inversion;
mod prime;
mod words;

pub use coordinate::{Coordinate, invert_all, invert_together};
pub use fast::{Fast, FastFp, WordKernels};
pub use prime::Prime;

/// What the point formulas and exponentiations need, whether of one element or of four.
pub trait Ring: Copy {
    fn nought() -> Self;
    fn unit() -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn squared(&self) -> Self;
    /// a·b + c·d, with one reduction.
    fn sum_of_two(a: &Self, b: &Self, c: &Self, d: &Self) -> Self;
    /// K times this, for K from 1 to 7.
    fn scaled<const K: i32>(&self) -> Self;

    fn negated(&self) -> Self {
        Self::nought().minus(self)
    }

    /// This to a public power, four bits at a time.
    fn power(&self, exponent: &[u64]) -> Self {
        let mut powers = [Self::unit(); 16];
        for index in 1..16 {
            powers[index] = powers[index - 1].times(self);
        }
        let digits = exponent.iter().flat_map(|word| (0..16).map(move |index| (word >> (4 * index)) as usize % 16));
        digits.rev().fold(Self::unit(), |result, digit| {
            let shifted = result.squared().squared().squared().squared();
            if digit == 0 { shifted } else { shifted.times(&powers[digit]) }
        })
    }
}

/// The ring operations of an arkworks field.
macro_rules! ring_from_field {
    () => {
        fn nought() -> Self {
            ark_ff::AdditiveGroup::ZERO
        }

        fn unit() -> Self {
            ark_ff::Field::ONE
        }

        fn plus(&self, other: &Self) -> Self {
            *self + other
        }

        fn minus(&self, other: &Self) -> Self {
            *self - other
        }

        fn times(&self, other: &Self) -> Self {
            *self * other
        }

        fn squared(&self) -> Self {
            ark_ff::Field::square(self)
        }

        fn sum_of_two(a: &Self, b: &Self, c: &Self, d: &Self) -> Self {
            a.times(b).plus(&c.times(d))
        }

        fn scaled<const K: i32>(&self) -> Self {
            (0..K.ilog2()).rev().fold(*self, |sum, bit| if K >> bit & 1 == 1 { sum + sum + self } else { sum + sum })
        }
    };
}

impl<P: ark_ff::FpConfig<N>, const N: usize> Ring for ark_ff::Fp<P, N> {
    ring_from_field!();
}

impl<P: ark_ff::Fp2Config> Ring for ark_ff::Fp2<P> {
    ring_from_field!();
}
