//! Fields, four elements at a time. No ring operation lets one lane affect another.

mod quad;
mod quad2;

pub use quad::{LaneKernels, Quad, Unreduced};
pub use quad2::Quad2;

use crate::field::{Coordinate, Ring, invert_all, invert_together};
use crate::simd::Lanes;

/// Four elements of a field.
pub trait Batch: Ring {
    type Element: Ring;

    /// Puts one element in each lane. Every value of the result is within 1.5p of zero.
    fn gather(elements: [&Self::Element; 4]) -> Self;

    /// Takes the element out of each lane. The values may be of any allowed size, and the results are below p.
    fn scatter(&self) -> [Self::Element; 4];

    /// Subtracts a multiple of p, so that each value ends carried, and within 1.5p of zero.
    fn shrunk(&self) -> Self;

    /// Applies a linear map of lanes to each limb, then carries. The sizes of the factors for one lane must sum to at
    /// most 7, so that a limb fits 32 signed bits. The values grow by at most that sum.
    fn linear<const N: usize>(values: [&Self; N], map: impl Fn([Lanes; N]) -> Lanes) -> Self;

    /// As [`Self::linear`] for a map that only moves, negates or clears lanes, and so needs no carry.
    /// No limb or value grows, but a negated limb may be as low as −2²⁸ − 8.
    fn rearranged<const N: usize>(values: [&Self; N], map: impl Fn([Lanes; N]) -> Lanes) -> Self;

    /// [`Self::rearranged`] of one value.
    #[inline(always)]
    fn permuted(&self, map: impl Fn(Lanes) -> Lanes) -> Self {
        Self::rearranged([self], |[limb]| map(limb))
    }

    /// Lane i of result j is lane j of row i.
    #[inline(never)]
    fn transposed([a, b, c, d]: [&Self; 4]) -> [Self; 4] {
        let (ac_low, ac_high, bd_low, bd_high) = (zip_low(a, c), zip_high(a, c), zip_low(b, d), zip_high(b, d));
        [
            zip_low(&ac_low, &bd_low),
            zip_high(&ac_low, &bd_low),
            zip_low(&ac_high, &bd_high),
            zip_high(&ac_high, &bd_high),
        ]
    }

    /// In each lane, the candidate whose mask is all ones there, or zero if there is none.
    /// At most one mask may be set in a lane. Every candidate is read, and no limb is changed.
    fn pick<'a, const COUNT: usize>(masks: &[Lanes; COUNT], candidate: impl Fn(usize) -> &'a Self) -> Self
    where
        Self: 'a;
}

#[inline(never)]
fn zip_low<B: Batch>(a: &B, b: &B) -> B {
    B::rearranged([a, b], |[a, b]| a.shuffle::<0, 4, 1, 5>(b))
}

#[inline(never)]
fn zip_high<B: Batch>(a: &B, b: &B) -> B {
    B::rearranged([a, b], |[a, b]| a.shuffle::<2, 6, 3, 7>(b))
}

/// Up to four items, one for each lane. Spare lanes repeat the first.
pub fn in_lanes<T>(chunk: &[T]) -> [&T; 4] {
    core::array::from_fn(|lane| chunk.get(lane).unwrap_or(&chunk[0]))
}

/// 1/x for each lane of each value, with one inversion in all. None may be zero.
#[inline(never)]
pub fn invert_lanes<B: Batch<Element: Coordinate>>(values: &[B]) -> Vec<B> {
    invert_together(values, |product| B::gather(in_lanes(&invert_all(&product.scatter()))))
}

/// Applies `map` to the elements, four at a time.
pub fn map_in_lanes<B: Batch>(elements: &[B::Element], map: impl Fn(&B) -> B) -> Vec<B::Element> {
    elements.chunks(4).flat_map(|chunk| map(&B::gather(in_lanes(chunk))).scatter()).take(elements.len()).collect()
}
