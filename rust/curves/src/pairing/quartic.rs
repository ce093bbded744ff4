//! One element u + v·s of Fp4 = Fp2[s]/(s² − ξ), with Re u, Im u, Re v and Im v in the four lanes.

use core::borrow::Borrow;
use core::mem::MaybeUninit;

use super::Engine;
use crate::field::Ring;
use crate::lanes::{Batch, Quad};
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
    #[inline(never)]
    fn swapped(&self) -> Quad<E::Fq> {
        self.0.permuted(|limb| limb.shuffle::<1, 0, 3, 2>(limb))
    }

    /// Multiplies u by the factor's first element of Fp2, and v by its second.
    #[inline(always)]
    pub fn halves_times(&self, factor: &Factor<E>) -> Self {
        Self(Quad::sum_of_two(&self.0, &factor.real, &self.swapped(), &factor.signed_imaginary))
    }

    /// x·a + y·b, half by half, with one reduction.
    #[inline(never)]
    pub fn sum_of_two(x: &Self, a: &Factor<E>, y: &Self, b: &Factor<E>) -> Self {
        let mut place = MaybeUninit::uninit();
        let mut sum = x.0.product(&a.real, &mut place);
        sum.add_product(&x.swapped(), &a.signed_imaginary);
        sum.add_product(&y.0, &b.real);
        sum.add_product(&y.swapped(), &b.signed_imaginary);
        Self(sum.reduce())
    }

    /// Applies a linear map to (u, v) and (ξu, ξv). A limb of the second is the sum of two carried limbs, so its factor
    /// counts twice toward [`Quad::linear`]'s limit.
    #[inline(always)]
    fn with_xi(&self, map: impl Fn(Lanes, Lanes) -> Lanes) -> Self {
        let scaled = E::times_real_of_xi(&self.0);
        Self(Quad::linear([&self.0, scaled.borrow()], |[plain, scaled]| map(plain, scaled + times_i(plain))))
    }

    /// Multiplies by s, which gives ξv + u·s since s² = ξ.
    #[inline(never)]
    pub fn times_s(&self) -> Self {
        self.with_xi(|plain, xi| xi.shuffle::<2, 3, 4, 5>(plain))
    }

    /// x·(u + v·s) = x·u + (x·s)·v.
    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        Self::sum_of_two(self, &Factor::new(&other.0, first_half), &self.times_s(), &Factor::new(&other.0, second_half))
    }

    /// With m = (u + ξv)(u + v) and n = vu, the square is m − n − ξn + 2n·s.
    #[inline(never)]
    pub fn squared(&self) -> Self {
        let zero = Lanes::splat(0);
        let left = self.with_xi(|plain, xi| plain + xi.shuffle::<2, 3, 4, 5>(zero));
        let right = Quad::linear([&self.0], |[limb]| first_half(limb) + limb.shuffle::<2, 3, 4, 5>(zero));
        let products = left.halves_times(&Factor::new(&right, |limb| limb));
        products.with_xi(|plain, xi| plain + (-(plain + xi)).shuffle::<2, 3, 6, 7>(plain))
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self(self.0.plus(&other.0))
    }

    pub fn shrunk(&self) -> Self {
        Self(self.0.shrunk())
    }
}
