//! One element u + v·s of Fp4 = Fp2[s]/(s² − ξ), with Re u, Im u, Re v and Im v in the four lanes.

use core::borrow::Borrow;

use super::Engine;
use crate::field::Ring;
use crate::lanes::{Batch, Quad, Unreduced};
use crate::simd::Lanes;

#[derive(Clone, Copy)]
pub struct Quartic<E: Engine>(pub Quad<E::Fq>);

/// An element of Fp2 for each half of the lanes, laid out to multiply by: (a + bi)·c = (a, b)·Re c + (b, a)·(∓Im c).
pub struct Factor<E: Engine> {
    real: Quad<E::Fq>,
    signed_imaginary: Quad<E::Fq>,
}

/// (u, v) ↦ (u, u).
pub fn first_half(limb: Lanes) -> Lanes {
    limb.shuffle::<0, 1, 0, 1>(limb)
}

/// (u, v) ↦ (v, v).
pub fn second_half(limb: Lanes) -> Lanes {
    limb.shuffle::<2, 3, 2, 3>(limb)
}

/// (u, v) ↦ (u, −v), which is the power p².
pub fn conjugate(limb: Lanes) -> Lanes {
    limb.shuffle::<0, 1, 6, 7>(-limb)
}

fn times_i(limb: Lanes) -> Lanes {
    limb.shuffle::<5, 0, 7, 2>(-limb)
}

impl<E: Engine> Factor<E> {
    /// The two halves of `value`, as `arrange` moves them.
    #[inline(always)]
    pub fn new(value: &Quad<E::Fq>, arrange: impl Fn(Lanes) -> Lanes) -> Self {
        Self {
            real: value.permuted(|limb| arrange(limb).shuffle::<0, 0, 2, 2>(limb)),
            signed_imaginary: value.permuted(|limb| arrange(limb).shuffle::<5, 1, 7, 3>(-arrange(limb))),
        }
    }
}

impl<E: Engine> Quartic<E> {
    /// Each half times the factor's.
    #[inline(never)]
    pub fn halves_times(&self, factor: &Factor<E>) -> Unreduced<E::Fq> {
        let swapped = self.0.permuted(|limb| limb.shuffle::<1, 0, 3, 2>(limb));
        let mut sum = self.0.product(&factor.real);
        sum.add(&swapped.product(&factor.signed_imaginary));
        sum
    }

    /// A linear map of this, and of ξ times each half. The second counts twice toward [`Quad::linear`]'s limit.
    #[inline(always)]
    fn with_xi(&self, map: impl Fn(Lanes, Lanes) -> Lanes) -> Self {
        let scaled = E::times_real_of_xi(&self.0);
        Self(Quad::linear([&self.0, scaled.borrow()], |[plain, scaled]| map(plain, scaled + times_i(plain))))
    }

    /// ξv + u·s.
    #[inline(never)]
    pub fn times_s(&self) -> Self {
        self.with_xi(|plain, xi| xi.shuffle::<2, 3, 4, 5>(plain))
    }

    /// x·(u + v·s) = x·u + (x·s)·v.
    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        let mut sum = self.halves_times(&Factor::new(&other.0, first_half));
        sum.add(&self.times_s().halves_times(&Factor::new(&other.0, second_half)));
        Self(sum.reduce())
    }

    /// With m = (u + ξv)(u + v) and n = vu, the square is m − n − ξn + 2n·s.
    #[inline(never)]
    pub fn squared(&self) -> Self {
        let zero = Lanes::splat(0);
        let left = self.with_xi(|plain, xi| plain + xi.shuffle::<2, 3, 4, 5>(zero));
        let right = Quad::linear([&self.0], |[limb]| first_half(limb) + limb.shuffle::<2, 3, 4, 5>(zero));
        let products = Self(left.halves_times(&Factor::new(&right, |limb| limb)).reduce());
        products.with_xi(|plain, xi| plain + (-(plain + xi)).shuffle::<2, 3, 6, 7>(plain))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self(self.0.plus(&other.0))
    }

    pub fn shrunk(&self) -> Self {
        Self(self.0.shrunk())
    }
}
