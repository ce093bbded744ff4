//! Four elements of Fp2 = Fp[i].

use core::mem::MaybeUninit;

use ark_ff::{Fp2, Fp2Config};

use super::{Batch, LaneKernels, Quad, Unreduced};
use crate::field::{Prime, Ring};
use crate::simd::Lanes;

/// Each part keeps to the bounds of a [`Quad`].
pub struct Quad2<P: Fp2Config<Fp: Prime<Kernels: LaneKernels>>> {
    pub real: Quad<P::Fp>,
    pub imaginary: Quad<P::Fp>,
}

impl<P: Fp2Config<Fp: Prime<Kernels: LaneKernels>>> Copy for Quad2<P> {}

impl<P: Fp2Config<Fp: Prime<Kernels: LaneKernels>>> Clone for Quad2<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Fp2Config<Fp: Prime<Kernels: LaneKernels>>> Quad2<P> {
    /// Σ aᵢ·bᵢ for at most four terms, by Karatsuba, with two reductions in all.
    ///
    /// A reduction takes columns of the size of six products. Each term adds c − a − b to the imaginary part, which
    /// may be of the size of three, so any two terms fit. With three or four terms, no operand may have been negated
    /// without a carry. Then a, b and c are all but non-negative, and a term adds the size of only two products.
    /// The longest fields have no room for a fourth term, which takes reductions of its own there.
    ///
    /// Each part of the result is bounded as [`LaneKernels::reduce`] says, with two products for each term.
    #[inline(never)]
    pub fn sum_of_products(first: (&Self, &Self), others: &[(&Self, &Self)]) -> Self {
        debug_assert!(others.len() < 4);
        if let (true, [second, third, fourth]) = (<P::Fp as Prime>::Kernels::MOST_TERMS < 4, others) {
            return Self::sum_of_products(first, &[*second, *third]).plus(&Self::sum_of_products(*fourth, &[]));
        }
        let both = |value: &Self| value.real.plus(&value.imaginary);
        let mut places = (MaybeUninit::uninit(), MaybeUninit::uninit(), MaybeUninit::uninit());
        let (a, b) = first;
        let mut reals = a.real.product(&b.real, &mut places.0);
        let mut imaginaries = a.imaginary.product(&b.imaginary, &mut places.1);
        let mut mixed = both(a).product(&both(b), &mut places.2);
        for (a, b) in others {
            reals.add_product(&a.real, &b.real);
            imaginaries.add_product(&a.imaginary, &b.imaginary);
            mixed.add_product(&both(a), &both(b));
        }
        Unreduced::separate(&mut reals, &imaginaries, &mut mixed);
        Self { real: reals.reduce(), imaginary: mixed.reduce() }
    }

    #[inline(always)]
    fn by_parts<const N: usize>(values: [&Self; N], map: impl Fn([&Quad<P::Fp>; N]) -> Quad<P::Fp>) -> Self {
        Self { real: map(values.map(|value| &value.real)), imaginary: map(values.map(|value| &value.imaginary)) }
    }
}

impl<P: Fp2Config<Fp: Prime<Kernels: LaneKernels>>> Ring for Quad2<P> {
    #[inline(always)]
    fn nought() -> Self {
        Self { real: Quad::nought(), imaginary: Quad::nought() }
    }

    #[inline(always)]
    fn unit() -> Self {
        Self { real: Quad::unit(), imaginary: Quad::nought() }
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self { real: self.real.plus(&other.real), imaginary: self.imaginary.plus(&other.imaginary) }
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        Self { real: self.real.minus(&other.real), imaginary: self.imaginary.minus(&other.imaginary) }
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self { real: self.real.negated(), imaginary: self.imaginary.negated() }
    }

    #[inline(always)]
    fn scaled<const K: i32>(&self) -> Self {
        Self { real: self.real.scaled::<K>(), imaginary: self.imaginary.scaled::<K>() }
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::sum_of_products((self, other), &[])
    }

    #[inline(never)]
    fn squared(&self) -> Self {
        let Self { real, imaginary } = self;
        Self {
            real: real.plus(imaginary).times(&real.minus(imaginary)),
            imaginary: real.scaled::<2>().times(imaginary),
        }
    }

    #[inline(always)]
    fn sum_of_two(a: &Self, b: &Self, c: &Self, d: &Self) -> Self {
        Self::sum_of_products((a, b), &[(c, d)])
    }
}

impl<P: Fp2Config<Fp: Prime<Kernels: LaneKernels>>> Batch for Quad2<P> {
    type Element = Fp2<P>;

    fn gather(elements: [&Fp2<P>; 4]) -> Self {
        Self {
            real: Quad::gather(elements.map(|element| &element.c0)),
            imaginary: Quad::gather(elements.map(|element| &element.c1)),
        }
    }

    fn scatter(&self) -> [Fp2<P>; 4] {
        let (real, imaginary) = (self.real.scatter(), self.imaginary.scatter());
        core::array::from_fn(|lane| Fp2::new(real[lane], imaginary[lane]))
    }

    fn shrunk(&self) -> Self {
        Self { real: self.real.shrunk(), imaginary: self.imaginary.shrunk() }
    }

    #[inline(always)]
    fn linear<const N: usize>(values: [&Self; N], map: impl Fn([Lanes; N]) -> Lanes) -> Self {
        Self::by_parts(
            values,
            #[inline(never)]
            |parts| Quad::linear(parts, &map),
        )
    }

    #[inline(always)]
    fn rearranged<const N: usize>(values: [&Self; N], map: impl Fn([Lanes; N]) -> Lanes) -> Self {
        Self::by_parts(
            values,
            #[inline(never)]
            |parts| Quad::rearranged(parts, &map),
        )
    }

    #[inline(always)]
    fn pick<'a, const COUNT: usize>(masks: &[Lanes; COUNT], candidate: impl Fn(usize) -> &'a Self) -> Self {
        Self {
            real: Quad::pick(masks, |index| &candidate(index).real),
            imaginary: Quad::pick(masks, |index| &candidate(index).imaginary),
        }
    }
}
