//! Four elements of Fp2 = Fp[i].

use core::mem::MaybeUninit;

use ark_ff::{Fp2, Fp2Config};

use super::quad::Columns;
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
        let mut places = [const { MaybeUninit::uninit() }; 3];
        let mut sum = Self::karatsuba(first, &mut places);
        for &term in others {
            Self::add_karatsuba(&mut sum, term);
        }
        Self::reduced(sum)
    }

    /// a·b + cᵢ·dᵢ for both i, where a·b is found once.
    #[inline(never)]
    pub fn sums_with_a_shared_product(shared: (&Self, &Self), [first, second]: [(&Self, &Self); 2]) -> [Self; 2] {
        let (mut places, mut other_places) =
            ([const { MaybeUninit::uninit() }; 3], [const { MaybeUninit::uninit() }; 3]);
        let (mut shared, mut sum) = (Self::karatsuba(shared, &mut places), Self::karatsuba(first, &mut other_places));
        sum.iter_mut().zip(&shared).for_each(|(sum, shared)| sum.add(shared));
        Self::add_karatsuba(&mut shared, second);
        [Self::reduced(sum), Self::reduced(shared)]
    }

    /// The products of the real parts, of the imaginary parts, and of their sums.
    #[inline(always)]
    fn karatsuba<'place>(
        (a, b): (&Self, &Self),
        [reals, imaginaries, mixed]: &'place mut [MaybeUninit<Columns<P::Fp>>; 3],
    ) -> [Unreduced<'place, P::Fp>; 3] {
        [
            a.real.product(&b.real, reals),
            a.imaginary.product(&b.imaginary, imaginaries),
            a.real.plus(&a.imaginary).product(&b.real.plus(&b.imaginary), mixed),
        ]
    }

    #[inline(always)]
    fn add_karatsuba([reals, imaginaries, mixed]: &mut [Unreduced<P::Fp>; 3], (a, b): (&Self, &Self)) {
        reals.add_product(&a.real, &b.real);
        imaginaries.add_product(&a.imaginary, &b.imaginary);
        mixed.add_product(&a.real.plus(&a.imaginary), &b.real.plus(&b.imaginary));
    }

    #[inline(always)]
    fn reduced([mut reals, imaginaries, mut mixed]: [Unreduced<P::Fp>; 3]) -> Self {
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
